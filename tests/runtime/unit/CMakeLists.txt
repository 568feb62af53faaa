foreach(part data work report)
  accord_unit_test(runtime-${part}-test SOURCES ${part}_test.c LIBRARIES accord_runtime)
endforeach()
