// An array belongs to an iteration only if it is declared in the loop. After a label, clang does
// not mark where its life starts.
// RUN: %{check} accord-cc %s
// RUN: accord-cc -acc=sim -Minfo -c %s -o %t.o 2>&1 | FileCheck %s
#include "Inputs/expect.h"

enum { LONG = 4000 };
static int a[LONG];

static void across_iterations(int n) {
#pragma acc kernels
  {
    if (n < 0)
      goto ready;
    a[0] = 0;
  ready:;
    int seen[4];
    for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], Loop is sequential
      seen[i & 3] = i < 4 ? 1 : seen[i & 3] + 1;
      a[i] = seen[i & 3];
    }
  }
  EXPECT(a[n - 1] == n / 4);
}

static void across_launches(int n, int steps) {
#pragma acc kernels
  {
    if (n < 0)
      goto ready;
    a[0] = 0;
  ready:;
    int total[N];
    for (int step = 0; step < steps; step++)
      for (int i = 0; i < n; i++) {
        total[i] = step ? total[i] + i : 0;
        a[i] = total[i];
      }
  }
  EXPECT_EACH(i, a[i] == (steps - 1) * i);
}

static void within_iterations(int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], Loop is parallelizable
    if (n < 0)
      goto ready;
    a[i] = 0;
  ready:;
    int own[4];
    for (int k = 0; k < 4; k++)
      own[k] = i + k;
    a[i] = own[i & 3];
  }
  EXPECT_EACH(i, a[i] == i + (i & 3));
}

int main(void) {
  across_iterations(LONG);
  across_launches(N, 4);
  within_iterations(LONG);
  puts("ok");
}
