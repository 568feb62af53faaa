// A checked kernel tests its accesses on the GPU, and looks each pointer up once.
// REQUIRES: ptxas
// RUN: rm -rf %t && mkdir %t && cd %t && accord-cc -O2 -acc=check -c -save-temps %s
// RUN: ptxas -arch=sm_90 %t/checks.ptx -o %t/checks.cubin
// RUN: FileCheck %s --input-file %t/checks.ptx
// CHECK: .entry
// CHECK-COUNT-2: accord_gpu_window
// CHECK-NOT: accord_gpu_window
// CHECK: accord_gpu_examine
void differences(int n, const double *from, double *to) {
#pragma acc parallel loop present(from, to)
  for (int i = 0; i < n; i++)
    to[i] = from[i + 1] - from[i];
}
