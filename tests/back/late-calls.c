// The test of a lane's stack is added after the optimiser, which has by then fitted the routine that
// stops a kernel to the one call that it saw. The new call gets a routine that takes its arguments.
// RUN: accord-cc -acc=gpu --save-temps -c %s -o %t.o
// RUN: FileCheck %s --input-file %t.nvidia-optimized.ll
// CHECK: call void @accord_stop(i32 1, i32 1, ptr
// CHECK: define internal void @accord_stop(i32 {{.*}}, i32 {{.*}}, ptr
#include <assert.h>

#pragma acc routine seq
static int mix(int n) {
  assert(n < 1000);
  return n < 2 ? n : mix(n - 1) * mix(n - 2) + mix(n - 3);
}

void run(int *a) {
#pragma acc serial copy(a[0 : 1])
  a[0] = mix(a[0]);
}
