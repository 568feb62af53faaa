// Loops that look more independent than they are, or reach less far than their bounds suggest.
// RUN: accord-cc -O1 -acc=sim,multicore %s -o %t
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
#include <stdio.h>

enum { N = 1000 };

static void tally(int n) {
  int count = 0;
#pragma acc parallel loop collapse(2) reduction(+ : count)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      count += 2;
  printf("tally %d\n", count); // CHECK: tally 6000
}

static void read_before(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = 4;
#pragma acc kernels copy(a[0 : n])
  {
    double first = a[0];
    for (int i = 0; i < n; i++)
      a[i] /= first;
  }
  printf("scaled %g\n", a[n - 1]); // CHECK: scaled 1
}

static void index_after_loop(int n, int m, double *a) {
  a[0] = 0;
#pragma acc kernels copy(a[0 : n * m + 1])
  for (int i = 0; i < n; i++) {
    int j;
    for (j = 0; j < m; j++)
      a[i * m + j] = a[i * m];
    a[i * m + j] = a[i * m] + 1;
  }
  printf("rows %g\n", a[n * m]); // CHECK: rows 300
}

static void growing_bound(int *count) {
#pragma acc serial loop seq copy(count[0 : 2])
  for (int i = 0; i < count[0]; i++) {
    count[0] += i < 5;
    count[1]++;
  }
  printf("trips %d\n", count[1]); // CHECK: trips 6
}

// An extent that reached beyond `x` would be partly present.
static void convolve(int n, double *x, double *restrict y) {
  for (int i = 0; i < n; i++)
    x[i] = 1, y[i] = 0;
  double *before = x - n, *after = x + n;
#pragma acc data create(before[0 : n], after[0 : n])
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      y[i] += x[i - j] + x[j] + x[(i + 1) % n];
  printf("convolved %g\n", y[n - 1]); // CHECK: convolved 297
}

static void shift(size_t n, size_t limit, double *to, double *from) {
  from[0] = 5;
#pragma acc kernels copy(from[0 : n + 1])
  for (size_t i = 0; i < n; i++)
    if (i < limit)
      to[i] = from[i] + 1;
  printf("shifted %g\n", from[n]); // CHECK: shifted 905
}

int main(void) {
  static double a[N], b[N];
  tally(N);
  read_before(N, a);
  index_after_loop(300, 3, a);
  growing_bound((int[]){1, 0});
  convolve(100, a + 100, b);
  shift(900, (size_t)-1, a + 1, a);
}
