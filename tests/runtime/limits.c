// The runtime sizes a GPU's stacks and heap when a kernel needs them, and passes the register limit.
// The stand-in has 1 GiB and 8 multiprocessors.
// RUN: accord-cc -O2 -gpu=maxregcount:48 %s %{driver} -o %t
// RUN: %{on-idle-gpu} %t | FileCheck %s
// CHECK: stack 0 KiB, heap 0 MiB, registers 48
// CHECK: stack {{[12][0-9]}} KiB, heap 64 MiB
// RUN: %{on-idle-gpu} ACCORD_CUDA_STACKSIZE=200KB ACCORD_CUDA_HEAPSIZE=5MB %t | FileCheck %s --check-prefix ASKED
// ASKED: stack 2{{[01][0-9]}} KiB, heap 5 MiB
#include <stdio.h>

extern size_t stand_in_limits[], stand_in_registers;

static void show(void) {
  printf("stack %zu KiB, heap %zu MiB, registers %zu\n", stand_in_limits[0] >> 10,
         stand_in_limits[2] >> 20, stand_in_registers);
}

int main(void) {
  int numbers[64];
#pragma acc parallel loop copyout(numbers)
  for (int i = 0; i < 64; i++)
    numbers[i] = i + 1;
  show();
#pragma acc parallel loop gang vector copy(numbers)
  for (int i = 0; i < 64; i++) {
    volatile int work[numbers[i]];
    work[i] = i;
    numbers[i] = work[i];
  }
  show();
}
