// Lowers the input as C or, if its size is odd, as C++.
#include "check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  check_lowered(lower_c((const char *)data, size, "input", size % 2 ? LANGUAGE_CXX : LANGUAGE_C));
  finish_run();
  return 0;
}
