# libFuzzer targets for the front, under ASan and UBSan. ctest runs each briefly from a fixed seed,
# starting from the front's own tests. For a long run, in this folder of the build:
#   ./fuzz-c -max_total_time=1200 -close_fd_mask=2 -max_len=4096 -seed_inputs=@fuzz-c.seeds
set(sanitizers address,undefined)

add_library(accord_front_fuzzed STATIC EXCLUDE_FROM_ALL check.c)
foreach(library IN ITEMS accord_front accord_support)
  get_target_property(sources ${library} SOURCES)
  target_sources(accord_front_fuzzed PRIVATE ${sources})
endforeach()
target_include_directories(accord_front_fuzzed PUBLIC "${PROJECT_SOURCE_DIR}/src/compiler")
target_compile_options(accord_front_fuzzed PUBLIC
  -O1 -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)

# accord_fuzzer(NAME seed-pattern...)
function(accord_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE accord_front_fuzzed)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer,${sanitizers})
  add_dependencies(unit-tests fuzz-${name})
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/tests/front/" OUTPUT_VARIABLE patterns)
  file(GLOB seeds ${patterns})
  list(JOIN seeds "," seeds)
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/fuzz-${name}.seeds" "${seeds}")
  add_test(NAME fuzz-${name} COMMAND fuzz-${name} -seed=1 -runs=2000 -max_len=4096 -close_fd_mask=2
           -seed_inputs=@fuzz-${name}.seeds)
  set_tests_properties(fuzz-${name} PROPERTIES TIMEOUT 120)
endfunction()

accord_fuzzer(directive *clauses.c units.f90)
accord_fuzzer(c *.c *.cpp)
accord_fuzzer(fortran *.f90 *.f ../cuda-fortran/*.cuf)
