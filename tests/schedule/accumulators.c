// An element that an inner loop accumulates into becomes a scalar, with no access added.
// RUN: %{check} accord-cc -O1 -Minfo %s 2> %t.info
// RUN: FileCheck %s < %t.info
#include <stdio.h>

enum { N = 40 };
static const int fixed[N] = {7, 7};
static int a[N * N], y[N];

// CHECK-LABEL: sums:
// CHECK: Accumulating into the element of `to` in a register
// CHECK-NEXT: Loop is parallelizable
// CHECK-NEXT: #pragma acc loop vector
// CHECK-NEXT: Generating implicit reduction(+:to)
static void sums(int *restrict to, const int *restrict from, int n, int m) {
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      to[i] += from[i * m + j];
}

// CHECK-LABEL: least:
// CHECK: Accumulating into the element of `to` in a register
static void least(int *restrict to, const int *restrict from, int n) {
#pragma acc parallel loop copyin(from[0:n * n]) no_create(to[0:n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (from[i * n + j] < to[i])
        to[i] = from[i * n + j];
}

// CHECK-LABEL: within:
// CHECK-NOT: Accumulating
static void within(int *x, int n) {
#pragma acc parallel loop copy(x[0:n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i * n + 1] += x[i * n + j];
}

// All iterations read at one address, but each in memory of its own, which it also writes.
// CHECK-LABEL: either:
// CHECK-NOT: Accumulating
static void either(int n) {
#pragma acc parallel loop gang vector
  for (int i = 0; i < n; i++) {
    int odd[N], even[N], *own = i % 2 ? odd : even;
    for (int j = 0; j < n; j++)
      odd[j] = even[j] = 1;
    for (int j = 0; j < n; j++)
      own[1] += odd[j];
    y[i] = own[1];
  }
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i] = 8 + i / N;
  sums(y, a, N, N);
  sums(NULL, NULL, N, 0);
  int is_right = y[0] == 8 * N && y[N - 1] == (7 + N) * N;
#pragma acc data copy(y)
  least(y, a, N);
  is_right &= y[0] == 8 && y[N - 1] == 7 + N;
  // Where the device shares the host's memory, a store would fault.
#pragma acc data copyin(fixed)
  least((int *)fixed, a, N);
  either(N);
  is_right &= y[0] == N + 1 && y[1] == N + 2;
  within(a, N);
  puts(is_right && a[1] == 8 * (N + 2) ? "ok" : "wrong");
}
