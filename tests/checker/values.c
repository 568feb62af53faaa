// Unset and stale values in C, on both sides.
// RUN: %{expect} %s
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300 };
static volatile double sink;

static void fill(double *a, double value) {
  for (int i = 0; i < N; i++)
    a[i] = value + i;
}

static void read_before_set(double *a) {
  fill(a, 1);
#pragma acc parallel loop copyout(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] += 2; // EXPECT error uninitialized: to `copy(a[0:N])`
}

static void partly_set(double *a) {
  fill(a, 1);
#pragma acc parallel loop copyout(a[0:N])
  for (int i = 1; i < N; i++)
    a[i] = i;
  sink = 2 * a[1];
  sink = 2 * a[0]; // EXPECT error uninitialized: the host reads `a[0]`
}

static void unset_through_a_copy(double *a, double *b) {
  fill(a, 1);
#pragma acc parallel loop create(a[0:N]) copyout(b[0:N])
  for (int i = 0; i < N; i++)
    b[i] = a[i];
  sink = 2 * b[7]; // EXPECT error uninitialized: copied into it here, from `a`
}

static void never_set_on_either_side(void) {
  double *fresh = malloc(N * sizeof *fresh);
#pragma acc parallel loop copy(fresh[0:N])
  for (int i = 0; i < N; i++)
    fresh[i] *= 2; // EXPECT error uninitialized: set `fresh` before it is read
  free(fresh);
}

static void private_values(double *a) {
  double scale = 2, table[8] = {1, 2, 3, 4, 5, 6, 7, 8}, sum;
#pragma acc parallel loop private(scale) copyout(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] = scale * i; // EXPECT error uninitialized: `firstprivate`
#pragma acc parallel loop private(table) copyout(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] = 2 * table[i % 8]; // EXPECT error uninitialized: `table[0]`
#pragma acc parallel loop private(sum) copyout(a[0:N])
  for (int i = 0; i < N; i++) {
#pragma acc loop seq
    for (int k = 0; k < i + 2; k++)
      sum += k; // EXPECT error uninitialized: `sum`
    a[i] = i;
  }
}

static void written_by_a_library(double *a) {
  double other[N], total = 0;
  fill(a, 1);
  fill(other, 5);
  FILE *file = fmemopen(other, sizeof other, "r");
#pragma acc data copyin(a[0:N])
  {
    sink = (double)fread(a, sizeof *a, N, file);
#pragma acc parallel loop reduction(+:total)
    for (int i = 0; i < N; i++)
      total += a[i]; // EXPECT error stale-device: update device(a[0:N])
  }
  fclose(file);
}

static void sum_not_reset(void) {
  int count = 0;
#pragma acc data copy(count)
  for (int round = 0; round < 2; round++) {
    count = 0;
#pragma acc parallel loop reduction(+:count) // EXPECT error stale-device: `count`
    for (int i = 0; i < N; i++)
      count++;
  }
}

static void never_copied_back(double *a) {
  fill(a, 1);
#pragma acc parallel loop copyin(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] *= 2;
  sink = 2 * a[3]; // EXPECT error stale-host: to `copy(a[0:N])`
}

static void half_updated(double *a, double *b) {
  fill(a, 1);
#pragma acc data copy(a[0:N])
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] *= 2;
#pragma acc update self(a[0:N / 2])
    sink = 2 * a[N / 2 - 1];
    memcpy(b, a, N * sizeof *a); // EXPECT error stale-host: `a[150]`
  }
}

static void host_write_undone(double *a) {
  fill(a, 1);
#pragma acc data copy(a[0:N])
  a[4] = -1;
  sink = 2 * a[4]; // EXPECT error stale-device: the host wrote it here
}

static void results_dropped(double *a, double *b) {
  fill(a, 1);
#pragma acc parallel loop copyin(a[0:N])
  for (int i = 0; i < N; i++)
    a[i] = -3.0 * i - 1;
#pragma acc parallel loop copyin(a[0:N]) copyout(b[0:N])
  for (int i = 0; i < N; i++)
    b[i] = 2 * a[i]; // EXPECT error stale-host: values were dropped here
}

static void results_overwritten(double *a) {
  fill(a, 1);
#pragma acc data copy(a[0:N])
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] *= 2;
    a[0] = 0;
#pragma acc update device(a[0:N])
  }
  sink = 2 * a[9]; // EXPECT error stale-host: an old value from the host
}

static void construct_on_the_host(double *a, int offloads) {
  fill(a, 1);
#pragma acc data create(a[0:N])
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = -i - 1;
#pragma acc parallel loop if(offloads)
    for (int i = 0; i < N; i++)
      a[i] *= 2; // EXPECT error stale-host: `a[0]`
  }
}

static void scalar_in_kernels(double *a) {
  double factor = 1;
#pragma acc data copyin(factor) copyout(a[0:N])
  {
    factor = 3;
#pragma acc kernels
    for (int i = 0; i < N; i++)
      a[i] = factor * i; // EXPECT error stale-device: `factor`
  }
}

static void raw_memory(void) {
  double *raw = acc_malloc(N * sizeof *raw), total = 0;
#pragma acc parallel loop deviceptr(raw) reduction(+:total)
  for (int i = 0; i < N; i++)
    total += raw[i]; // EXPECT error uninitialized: `raw[0]`
  acc_free(raw);
}

int main(int count, char **arguments) {
  static double a[N], b[N];
  read_before_set(a);
  partly_set(a);
  unset_through_a_copy(a, b);
  never_set_on_either_side();
  private_values(a);
  written_by_a_library(a);
  sum_not_reset();
  never_copied_back(a);
  half_updated(a, b);
  host_write_undone(a);
  results_dropped(a, b);
  results_overwritten(a);
  construct_on_the_host(a, count > 1);
  scalar_in_kernels(a);
  raw_memory();
}
