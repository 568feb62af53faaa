# CUDA Fortran's modules. They hold only types and interfaces, so they need no library.
set(folder ${ACCORD_LIBRARY_DIR}/include)
set(sources accord_cuda.f90 cudadevice.F90 cudafor.F90)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(modules ${folder}/accord_cuda.mod ${folder}/cudadevice.mod ${folder}/cudafor.mod)
add_custom_command(OUTPUT ${modules} DEPENDS ${sources} accord_fortran_module
  COMMAND ${ACCORD_FLANG} -fsyntax-only -w -module-dir ${folder} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch ${modules})
add_custom_target(accord_cuda_modules ALL DEPENDS ${modules})
