# The stand-in for the CUDA driver. Tests put its folder on LD_LIBRARY_PATH.
add_library(accord_stand_in_driver SHARED EXCLUDE_FROM_ALL Inputs/driver.c)
target_include_directories(accord_stand_in_driver PRIVATE "${PROJECT_SOURCE_DIR}/src/program")
set_target_properties(accord_stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)
add_dependencies(unit-tests accord_stand_in_driver)
