# The runtime library, and the headers and Fortran module through which programs call it.
set(headers ${ACCORD_LIBRARY_DIR}/include)
set(originals ${CMAKE_CURRENT_SOURCE_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(header openacc.h)
  configure_file(${originals}/${header} ${headers}/${header} COPYONLY)
endforeach()

add_custom_command(OUTPUT ${headers}/openacc_lib.h
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${headers}/openacc_lib.h -P ${originals}/fortran.cmake
  DEPENDS ${originals}/fortran.cmake)
add_custom_command(OUTPUT ${headers}/openacc.mod
  COMMAND ${ACCORD_FLANG} -fsyntax-only -w -I${headers} -module-dir ${headers}
          ${originals}/openacc.f90
  COMMAND ${CMAKE_COMMAND} -E touch ${headers}/openacc.mod
  DEPENDS ${originals}/openacc.f90 ${headers}/openacc_lib.h)
add_custom_target(accord_fortran_module ALL DEPENDS ${headers}/openacc.mod)
