// A loop on the way to a stop lies within the loop that it leaves.
// RUN: accord-cc -O1 -acc=sim,multicore %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim not --crash %t stop 2>&1 | FileCheck %s --check-prefix STOP
#include <stdio.h>
#include <stdlib.h>

static int a[1000], b[1000];

static void in_kernels(void) {
#pragma acc kernels
  for (int i = 0; i < 1000; i++) {
    if (a[i] < 0) {
      for (int j = 0; j < 1000; j++)
        b[j] = j;
      abort();
    }
    a[i] = i;
  }
  printf("kernels %d\n", a[999]); // CHECK: kernels 999
}

static void in_nest(void) {
#pragma acc kernels loop independent
  for (int i = 0; i < 10; i++)
    for (int k = 0; k < 100; k++) {
      if (a[100 * i + k] < 0) {
        for (int j = 0; j < 1000; j++)
          b[j] = j;
        abort();
      }
      a[100 * i + k]++;
    }
  printf("nest %d\n", a[999]); // CHECK: nest 1000
}

// The inner directive finds the gangs taken.
static void in_parallel(int limit) {
#pragma acc parallel loop
  for (int i = 0; i < 1000; i++) {
    if (a[i] > limit) {
      int sum = 0;
#pragma acc loop reduction(+ : sum)
      for (int j = 0; j < 1000; j++)
        sum += b[j] + 1;
      printf("sum %d\n", sum); // STOP: sum 1000
      abort();
    }
    a[i]++;
  }
  printf("parallel %d\n", a[999]); // CHECK: parallel 1001
}

int main(int argc, char **argv) {
  in_kernels();
  in_nest();
  in_parallel(argc > 1 ? 999 : 1000);
}
