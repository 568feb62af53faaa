// A synchronous construct skips its wait only where the host cannot tell.
// RUN: accord-cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: accord-cc -O2 %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | grep -x ok
#include <stdio.h>
#include <time.h>

enum { N = 1000 };
static double a[N];

// CHECK-LABEL: define {{.*}} @back_to_back{{.*}} align 32 prefix [16 x i8] c"Accord vigilant\00"
// CHECK-DAG: call void @accord_pass_waits(
// CHECK-DAG: call void @accord_defer_waits()
__attribute__((noinline)) void back_to_back(int steps) {
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
      a[i] += step;
  }
}

// CHECK-LABEL: define {{.*}} @timed
// CHECK: call void @accord_close
// CHECK-NOT: @clock
// CHECK: call void @accord_{{resume|pass}}_waits
// CHECK: @clock
// CHECK-LABEL: define {{.*}} @summed
__attribute__((noinline)) clock_t timed(int steps) {
  clock_t last = 0;
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
      a[i] += 1;
    last = clock();
  }
  return last;
}

// The runtime still waits for a result, and for data that is copied back.
__attribute__((noinline)) double summed(int steps) {
  double all = 0, copy[N];
  for (int step = 0; step < steps; step++) {
    double sum = 0;
#pragma acc parallel loop present(a) reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += a[i];
    all += sum;
#pragma acc parallel loop present(a) copyout(copy)
    for (int i = 0; i < N; i++)
      copy[i] = a[i] + step;
    all += copy[N - 1];
  }
  return all;
}

int main(void) {
#pragma acc enter data copyin(a)
  back_to_back(5);
  timed(2);
  puts(summed(3) == 3 * 12.0 * N + 3 * 12 + 3 ? "ok" : "wrong");
}
