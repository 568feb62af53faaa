# Builds a CMake project with Accord:  cmake --toolchain PREFIX/lib/accord/toolchain.cmake ...
get_filename_component(accord_commands "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${accord_commands}/accord-cc")
set(CMAKE_CXX_COMPILER "${accord_commands}/accord-c++")
set(CMAKE_Fortran_COMPILER "${accord_commands}/accord-fortran")

# FindOpenACC knows no flag for a compiler that is clang or flang underneath, and wants one.
foreach(accord_language IN ITEMS C CXX Fortran)
  set(OpenACC_${accord_language}_FLAGS -fopenacc CACHE STRING "The flag that enables OpenACC")
endforeach()
