// A kernel under a register limit links with a routine of another file, which needs more.
// REQUIRES: ptxas
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: accord-cc -O2 -gpu=maxregcount:32 -save-temps -c %s -DROUTINE
// RUN: ptxas -c -arch=sm_90 register-limit.ptx -o routine.cubin
// RUN: accord-cc -O2 -gpu=maxregcount:32 -save-temps -c %s
// RUN: ptxas -c -arch=sm_90 register-limit.ptx -o kernels.cubin
// RUN: nvlink -arch sm_90 kernels.cubin routine.cubin -o both.cubin
// RUN: FileCheck %s --input-file register-limit.ptx
#pragma acc routine seq
double mix(const double *a, int n);

#ifdef ROUTINE
double mix(const double *a, int n) {
  double state[40], total = 0;
  for (int j = 0; j < 40; j++)
    state[j] = a[j];
  for (int i = 0; i < n; i++)
#pragma unroll
    for (int j = 0; j < 40; j++)
      state[j] = state[j] * state[(j + 7) % 40] + a[i];
  for (int j = 0; j < 40; j++)
    total += state[j];
  return total;
}
#else
// CHECK: .entry
// CHECK-NOT: .maxnreg
// CHECK: .entry
// CHECK: .maxnreg 32
void both(int n, const double *a, double *out) {
#pragma acc parallel loop present(a, out)
  for (int i = 0; i < n; i++)
    out[i] = mix(a, i);
#pragma acc parallel loop present(a, out)
  for (int i = 0; i < n; i++)
    out[i] += a[i];
}
#endif
