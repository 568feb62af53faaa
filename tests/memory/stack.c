// The stack is not managed.
// RUN: accord-cc -gpu=managed %s -o %t
// RUN: %{status} %t | FileCheck %s
// RUN: accord-cc -gpu=managed -acc=check %s -o %t
// RUN: %{status} %t | FileCheck %s
#include <stdlib.h>

struct Holder {
  double *gain, *signal;
};

int main(void) {
  double gain = 2;
  struct Holder *holder = malloc(sizeof *holder);
  *holder = (struct Holder){&gain, calloc(8, sizeof(double))};
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    // CHECK: stack.c:[[@LINE+3]]{{.*}}: error: the device reads `holder->gain` through a host address [host-pointer]
    // CHECK: help: allocate what `holder->gain` points at
    // CHECK: status 70
    holder->signal[i] = *holder->gain;
}
