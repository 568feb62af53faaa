// A cycle with two entries is no loop, but what it holds still runs more than once.
// RUN: accord-cc -O1 -acc=sim,multicore %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
#include <stdio.h>

static int ones[1000], zeroes[8];

static void sum(int skips) {
  int total = 0;
#pragma acc parallel num_gangs(8) copy(total) copyin(ones, zeroes)
  {
    int round = 0;
    if (skips)
      goto add;
  advance:
    round += zeroes[round & 7] + 1;
    if (round > 100)
      zeroes[1] = 0;
  add:
#pragma acc loop gang reduction(+ : total)
    for (int i = 0; i < 1000; i++)
      total += ones[i];
    if (round < 3)
      goto advance;
  }
  printf("total %d\n", total); // CHECK: total 3000
}

static void keep(int skips) {
  int seen[64];
#pragma acc kernels copyout(seen) copyin(zeroes)
  {
    int round = 0;
    if (skips)
      goto count;
    int counts[64]; // the jump past it leaves its lifetime unmarked
  advance:
    round += zeroes[round & 7] + 1;
    if (round > 100)
      zeroes[1] = 0;
  count:
    for (int i = 0; i < 64; i++)
      seen[i] = counts[i] = round > 1 ? counts[i] + 1 : 1;
    if (round < 3)
      goto advance;
  }
  printf("seen %d\n", seen[63]); // CHECK: seen 3
}

int main(int argc, char **argv) {
  for (int i = 0; i < 1000; i++)
    ones[i] = 1;
  sum(argc > 1);
  keep(argc > 1);
}
