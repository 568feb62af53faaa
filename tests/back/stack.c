// Arrays of any size fit a lane: what its stack has no room for goes to the heap, and is freed.
// RUN: %{check} accord-cc -O2 %s
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_CUDA_HEAPSIZE=4MB ACCORD_CUDA_STACKSIZE=16KB %t/program | grep -x ok
//
// ptxas miscompiles routines whose frames vary, so only the kernel's does.
// RUN: FileCheck %s --check-prefix PTX --input-file %t/stack.ptx --implicit-check-not alloca.u64 --implicit-check-not stacksave
// PTX: .entry
// PTX-NOT: .func
// PTX: alloca.u64
// PTX-NOT: .func
// PTX: stacksave
//
// RUN: not env ACC_DEVICE_TYPE=sim %t/program endless 2>&1 | FileCheck %s
// RUN: accord-cc -acc=check %s -o %t/checked && not %t/checked endless 2>&1 | FileCheck %s
#include <stdio.h>

enum { N = 40 };

#pragma acc routine seq
__attribute__((noinline)) long sized(int levels, int base) {
  long up[levels];
  _Alignas(64) int down[levels];
  for (int k = 0; k < levels; k++)
    up[k] = down[levels - 1 - k] = base + k;
  return up[base % levels] - down[base % levels] + (long)down % 64;
}

#pragma acc routine seq
long in_rounds(int rounds) {
  long total = 0;
  for (int round = 1; round <= rounds; round++) {
    volatile char bytes[round * 20000];
    bytes[sizeof bytes - 1] = round;
    total += bytes[sizeof bytes - 1];
  }
  return total;
}

#pragma acc routine seq
__attribute__((noinline)) long large_frame(int place) {
  volatile char bytes[600 << 10];
  bytes[place] = 1;
  return bytes[place];
}

// CHECK: stack.c:[[@LINE+3]]: error: the calls that lead to `descend` have filled a lane's stack
// CHECK: help: look for endless recursion
#pragma acc routine seq
long descend(int depth) {
  volatile long path[128];
  path[depth & 127] = depth;
  return depth ? descend(depth - 1) + path[depth & 127] : 0;
}

static long work(int i, int depth) {
  return sized(1 + i * i * 30, i) + in_rounds(i) + large_frame(i) + descend(depth);
}

int main(int count, char **arguments) {
  long found[N];
  int depth = count > 1 ? -1 : 50;
#pragma acc parallel loop gang vector copyout(found)
  for (int i = 0; i < N; i++)
    found[i] = work(i, depth);
  for (int i = 0; i < N; i++)
    if (found[i] != work(i, depth))
      return printf("%d: %ld\n", i, found[i]);
  puts("ok");
}
