// A library of the user's own declares its accesses.
// RUN: %{expect} %s
#include <accord_check.h>
#include <openacc.h>

enum { N = 64 };

__attribute__((noinline)) static void scale(const double *x, double *y) {
  AccordLibraryAccess access = {"scale", "x", __builtin_return_address(0), x, N * sizeof *x};
  access.mode = ACCORD_LIBRARY_READS;
  access.async = acc_async_sync;
  if (!accord_check_library(&access))
    return;
  access.operand = "y";
  access.address = y;
  access.mode = ACCORD_LIBRARY_WRITES;
  if (accord_check_library(&access))
    acc_memcpy_device(y, (void *)x, N * sizeof *x);
}

int main(void) {
  double a[N] = {1}, b[N] = {0}, small[N / 2];
#pragma acc data copyin(a) create(b, small)
  {
#pragma acc host_data use_device(a, b, small)
    {
      scale(b, a); // EXPECT error uninitialized: `scale` reads `b`
      scale(a, small); // EXPECT error out-of-bounds: as its operand `y`
    }
    scale(a, b); // EXPECT error host-pointer: use_device(a)
  }
}
