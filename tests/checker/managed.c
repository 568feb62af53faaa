// Managed memory has one copy, which can still be overrun, raced on, freed or read too early.
// RUN: %{expect} %s -gpu=managed
#include <assert.h>
#include <stdlib.h>

enum { N = 300 };
static volatile double sink;

static void sound(void) {
  double *a = malloc(N * sizeof *a);
#pragma acc parallel loop async
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc wait
  a[0] = 5;
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum += a[i];
  assert(sum == 5 + N * (N - 1) / 2);
  free(a);
}

int main(void) {
  sound();
  double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), *unset = malloc(N * sizeof *unset);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = 2 * b[i + 1]; // EXPECT error out-of-bounds: `b[300]`
#pragma acc parallel loop
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1; // EXPECT error race: iteration i = 1 writes it here
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = 2 * unset[i]; // EXPECT error uninitialized: `unset[0]`
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    b[i] = i;
  sink = 2 * b[7]; // EXPECT error missing-wait: wait(1)
#pragma acc wait
  free(b);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = 2 * b[i]; // EXPECT error use-after-free: it was freed here
}
