// In kernels, an inner `gang` loop finds the gangs taken. The loops inside it still get the lanes.
// RUN: accord-cc -O1 -acc=sim,multicore %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
#include <stdio.h>

static int rows[4], cells[4][16][16][16];

int main(void) {
#pragma acc kernels
  for (int i = 0; i < 4; i++) {
    rows[i] = 1;
#pragma acc loop gang
    for (int a = 0; a < 16; a++)
      for (int b = 0; b < 16; b++)
        for (int c = 0; c < 16; c++)
          cells[i][a][b][c] += 2;
  }
  int total = 0;
  for (int i = 0; i < 4; i++)
    for (int k = 0; k < 16 * 16 * 16; k++)
      total += cells[i][k / 256][k / 16 % 16][k % 16];
  printf("total %d\n", total); // CHECK: total 32768
}
