# cuBLAS for every device: a library, C headers and Fortran modules, mostly written from one table.
set(modules ${ACCORD_LIBRARY_DIR}/include)
set(headers ${modules}/cublas)
set(here ${CMAKE_CURRENT_BINARY_DIR})
foreach(header cublas.h cublas_v2.h cublas_api.h cuComplex.h)
  configure_file(include/${header} ${headers}/${header} COPYONLY)
endforeach()

add_executable(accord_blas_generate generate.c table.c)
set(written_c ${headers}/cublas_routines.h ${headers}/cublas_v2_routines.h ${here}/entries.c)
set(written_fortran ${here}/constants.inc ${here}/interfaces.inc ${here}/renames.inc)
foreach(path IN LISTS written_c written_fortran)
  cmake_path(GET path FILENAME name)
  add_custom_command(OUTPUT ${path} COMMAND accord_blas_generate ${name} ${path}
                     DEPENDS accord_blas_generate)
endforeach()

add_custom_command(OUTPUT ${here}/modules.o
  BYPRODUCTS ${modules}/cublas.mod ${modules}/cublas_v2.mod
  COMMAND ${ACCORD_FLANG} -c -fPIC -w -I${here} -module-dir ${modules} -o ${here}/modules.o
          ${CMAKE_CURRENT_SOURCE_DIR}/include/cublas.f90
  DEPENDS include/cublas.f90 ${written_fortran})

add_library(accord_blas STATIC call.c cpu.c gpu.c handle.c load.c operands.c table.c transfer.c
            ${written_c} ${here}/modules.o)
target_include_directories(accord_blas SYSTEM PRIVATE ${headers})
set_target_properties(accord_blas PROPERTIES OUTPUT_NAME accord-blas C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${ACCORD_LIBRARY_DIR})
