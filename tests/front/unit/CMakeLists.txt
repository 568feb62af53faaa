add_executable(accord-lower lower_tool.c)
target_link_libraries(accord-lower PRIVATE accord_front)
target_compile_definitions(accord-lower PRIVATE CLANG="${ACCORD_CLANG}" FLANG="${ACCORD_FLANG}")
