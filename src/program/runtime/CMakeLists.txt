# The runtime library, and the headers and Fortran module through which programs call it.
set(headers ${ACCORD_LIBRARY_DIR}/include)
set(originals ${CMAKE_CURRENT_SOURCE_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(header openacc.h acc_callback.h acc_prof.h accord_check.h)
  configure_file(${originals}/${header} ${headers}/${header} COPYONLY)
endforeach()

add_custom_command(OUTPUT ${headers}/openacc_lib.h
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${headers}/openacc_lib.h -P ${originals}/fortran.cmake
  DEPENDS ${originals}/fortran.cmake)
add_custom_command(OUTPUT ${headers}/openacc.mod
  COMMAND ${ACCORD_FLANG} -fsyntax-only -w -I${headers} -module-dir ${headers}
          ${originals}/accord_devptr.f90 ${originals}/openacc.f90
  COMMAND ${CMAKE_COMMAND} -E touch ${headers}/openacc.mod
  DEPENDS ${originals}/accord_devptr.f90 ${originals}/openacc.f90 ${headers}/openacc_lib.h)
add_custom_target(accord_fortran_module ALL DEPENDS ${headers}/openacc.mod)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(accord_runtime_objects OBJECT ${sources})
set_target_properties(accord_runtime_objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(accord_runtime_objects PRIVATE
  ACCORD_LIBOMP="${ACCORD_LLVM_TOOLS}/../lib/libomp.so.5")

set(objects $<TARGET_OBJECTS:accord_runtime_objects> $<TARGET_OBJECTS:accord_report>)
add_library(accord_runtime STATIC ${objects})
add_library(accord_runtime_shared SHARED ${objects})
set_target_properties(accord_runtime accord_runtime_shared PROPERTIES
  OUTPUT_NAME accord LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${ACCORD_LIBRARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${ACCORD_LIBRARY_DIR})
target_include_directories(accord_runtime INTERFACE ..)
target_link_libraries(accord_runtime INTERFACE dl pthread)
target_link_libraries(accord_runtime_shared PRIVATE dl pthread)
# Its signal, fork and thread handlers must outlive whatever library brought it in.
target_link_options(accord_runtime_shared PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
