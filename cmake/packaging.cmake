# The files for other build systems, the manual pages, the installation and the Debian package.
configure_file(cmake/toolchain.cmake "${ACCORD_LIBRARY_DIR}/toolchain.cmake" COPYONLY)
configure_file(cmake/accord.pc.in lib/pkgconfig/accord.pc @ONLY)

set(pages "${PROJECT_BINARY_DIR}/share/man/man1")
configure_file(man/accord.1 "${pages}/accord.1" COPYONLY)
foreach(compiler IN ITEMS accord-c++ accord-fortran)
  file(CREATE_LINK accord-cc.1 "${pages}/${compiler}.1" SYMBOLIC)
endforeach()
add_custom_command(OUTPUT "${pages}/accord-cc.1" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${PROJECT_BINARY_DIR}/bin/accord-cc"
          "-DINPUT=${PROJECT_SOURCE_DIR}/man/accord-cc.1.in" "-DOUTPUT=${pages}/accord-cc.1"
          -P "${PROJECT_SOURCE_DIR}/cmake/manual.cmake"
  DEPENDS accord man/accord-cc.1.in cmake/manual.cmake)
add_custom_target(manual ALL DEPENDS "${pages}/accord-cc.1")

install(DIRECTORY "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/lib"
                  "${PROJECT_BINARY_DIR}/share"
        DESTINATION . USE_SOURCE_PERMISSIONS MESSAGE_NEVER)
install(DIRECTORY docs examples DESTINATION share/doc/accord MESSAGE_NEVER)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME accord)
set(CPACK_PACKAGE_CONTACT "The Accord developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenACC compiler, runtime and checker")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles OpenACC programs in C, C++ and Fortran for NVIDIA GPUs and for CPUs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-22, flang-22, libflang-22-dev, llvm-22, libomp-22-dev")
include(CPack)
