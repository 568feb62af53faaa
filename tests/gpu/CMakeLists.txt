add_library(accord_recorder MODULE EXCLUDE_FROM_ALL recorder.c)
target_include_directories(accord_recorder PRIVATE "${PROJECT_SOURCE_DIR}/src/program")
set_target_properties(accord_recorder PROPERTIES OUTPUT_NAME accord-recorder)
add_dependencies(unit-tests accord_recorder)
