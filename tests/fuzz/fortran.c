// Lowers the input as Fortran, in fixed form if its size is odd, and as CUDA Fortran if that is a
// multiple of three.
#include "check.h"

static const char *preprocess(void *context, const char *path, size_t *length) {
  static const char included[] = "common /block/ x\n!$acc wait\n";
  (void)context, (void)path;
  *length = sizeof included - 1;
  return included;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FortranOptions options = {
      .fixed_form = size % 2, .cuda = size % 3 == 0, .preprocess = preprocess};
  check_lowered(lower_fortran((const char *)data, size, "input", &options));
  finish_run();
  return 0;
}
