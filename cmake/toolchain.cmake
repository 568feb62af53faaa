# Builds a CMake project with Accord:  cmake --toolchain PREFIX/lib/accord/toolchain.cmake ...
get_filename_component(accord_commands "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${accord_commands}/accord-cc")
set(CMAKE_CXX_COMPILER "${accord_commands}/accord-c++")
set(CMAKE_Fortran_COMPILER "${accord_commands}/accord-fortran")

# FindOpenACC knows no flag for a compiler that is clang or flang underneath, and wants one. It fails
# on a flag for a language that is not in use, so CMake reads this again as it enables each.
foreach(accord_language IN ITEMS C CXX Fortran)
  if(NOT DEFINED CMAKE_USER_MAKE_RULES_OVERRIDE_${accord_language})
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_${accord_language} "${CMAKE_CURRENT_LIST_FILE}")
  endif()
  if(CMAKE_${accord_language}_COMPILER_LOADED)
    set(OpenACC_${accord_language}_FLAGS -fopenacc CACHE STRING "The flag that enables OpenACC")
  endif()
endforeach()
