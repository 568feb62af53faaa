# Builds Accord into bin/ and lib/accord/, laid out as they are when installed.
cmake_minimum_required(VERSION 3.25)

find_program(ACCORD_LLVM_CONFIG llvm-config-22 REQUIRED DOC "llvm-config of LLVM 22")
foreach(part IN ITEMS bindir includedir libdir)
  execute_process(COMMAND "${ACCORD_LLVM_CONFIG}" --${part} OUTPUT_VARIABLE llvm_${part}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(ACCORD_LLVM_TOOLS "${llvm_bindir}")
set(ACCORD_CLANG "${llvm_bindir}/clang")
set(ACCORD_CLANGXX "${llvm_bindir}/clang++")
set(ACCORD_FLANG "${llvm_bindir}/flang")
execute_process(COMMAND "${ACCORD_CLANG}" -print-file-name=libflang_rt.runtime.a
                OUTPUT_VARIABLE ACCORD_FORTRAN_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_C_COMPILER "${ACCORD_CLANG}")
set(CMAKE_CXX_COMPILER "${ACCORD_CLANGXX}")

set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release or RelWithDebInfo")
project(Accord VERSION 0.1.0 LANGUAGES C CXX)

set(ACCORD_LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib/accord")
file(MAKE_DIRECTORY "${ACCORD_LIBRARY_DIR}/include" "${PROJECT_BINARY_DIR}/bin")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on: a wrong program is worse than a refusal.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O2 -g")
add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE)
# Each half sees its own headers and the interface's, so neither can include the other's.
include_directories(src/interface)

add_library(accord_llvm INTERFACE)
target_include_directories(accord_llvm SYSTEM INTERFACE "${llvm_includedir}")
target_link_libraries(accord_llvm INTERFACE "${llvm_libdir}/libLLVM.so")

include(cmake/testing.cmake)

add_subdirectory(src/interface/report)
add_subdirectory(src/compiler)
add_subdirectory(src/kernel)
add_subdirectory(src/program)
add_subdirectory(tests)
include(cmake/packaging.cmake)
