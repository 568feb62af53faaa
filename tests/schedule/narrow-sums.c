// A running value that is cut short is no reduction, unless its variable has no more bits.
// RUN: accord-cc -O1 -acc=sim,multicore -Minfo=accel %s -o %t 2>&1 | FileCheck %s --check-prefix INFO
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
#include <stdio.h>

typedef _BitInt(20) Narrow;
typedef unsigned _BitInt(1) Bit;

static int zeroes[100];

static void cut_short(int n) {
  int after = 0, before = 0, word = 2;
  char byte = 2;
#pragma acc kernels
  for (int i = 0; i < n; i++)
    after = (Narrow)(after + 300000 + zeroes[i]);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    before = (Narrow)before + (300000 + zeroes[i]);
  printf("sums %d %d\n", after, before); // CHECK: sums -408704 639872
#pragma acc kernels
  for (int i = 0; i < n; i++)
    word = (Bit)word | (Bit)zeroes[i];
#pragma acc kernels
  for (int i = 0; i < n; i++)
    byte = (Bit)byte | (Bit)zeroes[i];
  printf("bits %d %d\n", word, byte); // CHECK: bits 0 0
}

static void declared_short(int n) {
  Narrow proved = 0, implied = 0;
  _Bool any = 0;
#pragma acc kernels
  for (int i = 0; i < n; i++) // INFO: implicit reduction(+:proved)
    proved += (Narrow)(zeroes[i] + 3);
#pragma acc parallel loop
  for (int i = 0; i < n; i++) // INFO: implicit reduction(+:implied)
    implied += zeroes[i] + 3;
#pragma acc kernels
  for (int i = 0; i < n; i++) // INFO: implicit reduction(||:any)
    any |= zeroes[i] + i == 40;
  printf("declared %d %d %d\n", (int)proved, (int)implied, any); // CHECK: declared 300 300 1
}

int main(int argc, char **argv) {
  cut_short(99 + argc);
  declared_short(99 + argc);
}
