// Without -O, host code stays as written for the debugger, whatever its name. Kernels do not.
// RUN: accord-cc -g -S -emit-llvm %s -o - | FileCheck %s
// CHECK-LABEL: define {{.*}} @twice(
// CHECK: alloca
// CHECK-LABEL: define {{.*}} @accord_gpu_solver(
int twice(int x) {
  int kept = 2 * x;
  return kept;
}

int accord_gpu_solver(int n, int *a) {
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++)
    a[i]++;
  return twice(n);
}
