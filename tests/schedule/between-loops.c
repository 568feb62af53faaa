// A value that is set between two loops is kept even if the inner loop has no iterations.
// RUN: accord-cc -O1 -acc=sim,multicore %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
#include <stdio.h>

static int flags[100], square[100][100], cube[20][20][20];

int main(int argc, char **argv) {
  int none = argc - 1, found = -1, last = -1;
  flags[40] = 1;
#pragma acc kernels
  for (int i = 0; i < 100; i++) {
    if (flags[i])
      found = i;
    for (int j = 0; j < none; j++)
      square[i][j] = 1;
  }
  printf("found %d\n", found); // CHECK: found 40
#pragma acc kernels
  for (int i = 0; i < 20; i++)
    for (int j = 0; j < 20; j++) {
      last = j;
      for (int k = 0; k < none; k++)
        cube[i][j][k] = 1;
    }
  printf("last %d\n", last); // CHECK: last 19
}
