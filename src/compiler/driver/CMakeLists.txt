# The one executable, the compilers' names for it, and the library that it loads for the middle.
add_executable(accord
  actions.c build.c cache.c command_line.c commands.c dependencies.c elf_file.c flags.c frontend.c
  imports.c inliner.c installation.c libraries.c link.c main.c mpi.c options.c original.c process.c
  ptxas.c response.c reword.c scan.c stages.c tool.c words.c workspace.c ../back/stored_units.c)
target_link_libraries(accord PRIVATE accord_front accord_support)
# The middle shares the driver's arena and its count of errors, and sees nothing else of it.
target_link_options(accord PRIVATE
  LINKER:--export-dynamic-symbol=arena_* LINKER:--export-dynamic-symbol=diagnos*)
set_target_properties(accord PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

target_compile_definitions(accord PRIVATE
  ACCORD_VERSION="${PROJECT_VERSION}" ACCORD_FORTRAN_RUNTIME="${ACCORD_FORTRAN_RUNTIME}"
  ACCORD_CLANG="${ACCORD_CLANG}" ACCORD_CLANGXX="${ACCORD_CLANGXX}" ACCORD_FLANG="${ACCORD_FLANG}")

foreach(compiler IN ITEMS accord-cc accord-c++ accord-fortran)
  file(CREATE_LINK accord "${PROJECT_BINARY_DIR}/bin/${compiler}" SYMBOLIC)
endforeach()
# Flang has this header, but does not search the folder that holds it.
file(CREATE_LINK "${llvm_includedir}/flang/omp_lib.h" "${ACCORD_LIBRARY_DIR}/include/omp_lib.h"
     SYMBOLIC)
configure_file(exports.list "${ACCORD_LIBRARY_DIR}/exports.list" COPYONLY)

add_library(accord-middle MODULE module.c plugin.c)
add_library(accord-waits MODULE waits_plugin.c)
foreach(library IN ITEMS accord-middle accord-waits)
  target_link_libraries(${library} PRIVATE accord_middle accord_llvm)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ACCORD_LIBRARY_DIR}")
  add_dependencies(accord ${library})
endforeach()
