// Old C draws warnings, as it does from NVIDIA's compilers, unless the user asks for errors.
// RUN: accord-cc %s -o %t 2>&1 | FileCheck -DKIND=warning %s && %t
// RUN: not accord-cc -Werror -fsyntax-only %s 2>&1 | FileCheck -DKIND=error %s
#include <openacc.h>

main() {
  double *values = 0;
#pragma acc data copyin(values)
  // CHECK: :[[@LINE+1]]:{{.*}} [[KIND]]: incompatible pointer types
  acc_attach(&values);
  puts("ok");
  return 0;
}
