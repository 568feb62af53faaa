# Unit tests are cmocka programs that ctest runs. Whole programs are tested by lit.
enable_testing()
add_custom_target(unit-tests)

# accord_unit_test(NAME SOURCES file... LIBRARIES target...)
function(accord_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} EXCLUDE_FROM_ALL ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} cmocka)
  add_dependencies(unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

add_custom_target(check-units USES_TERMINAL VERBATIM
  COMMAND "${CMAKE_CTEST_COMMAND}" --output-on-failure)
add_custom_target(check-programs USES_TERMINAL VERBATIM
  COMMAND "${ACCORD_LLVM_TOOLS}/lit" --succinct --verbose "${PROJECT_BINARY_DIR}/tests")
