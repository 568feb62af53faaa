// A kernel provides for the arrays and the recursion of routines that it cannot see.
// RUN: accord-cc -O2 -c -DOTHER %s -o %t.o
// RUN: %{check} accord-cc -O2 %s %t.o
// RUN: not env ACC_DEVICE_TYPE=sim %t/program endless 2>&1 | FileCheck %s
// CHECK: error: the calls that lead to `{{ping|pong}}` have filled a lane's stack
#include <stdio.h>

#pragma acc routine seq
long ping(int depth, int width);
#pragma acc routine seq
long pong(int depth, int width);

#ifdef OTHER
long pong(int depth, int width) {
  volatile int work[width];
  work[0] = work[width - 1] = depth;
  return ping(depth - 1, width) + work[0] + work[width - 1];
}
#else
long ping(int depth, int width) {
  volatile int kept = depth;
  return depth ? pong(depth, width) + kept : 0;
}

int main(int count, char **arguments) {
  int wrong = 0, depth = count > 1 ? -1 : 20;
#pragma acc parallel loop gang vector reduction(+ : wrong)
  for (int i = 0; i < 2000; i++)
    wrong += ping(depth, 1 + i) != 3 * 210;
  puts(wrong ? "wrong" : "ok");
}
#endif
