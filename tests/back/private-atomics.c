// A GPU has no atomic operations on a lane's stack, and sim stops at one.
// RUN: %{check} accord-cc -O2 %s
// RUN: %{check} accord-cc -O2 %s '-DINLINING=__attribute__((noinline))'
#include <stdio.h>

#ifndef INLINING
#define INLINING
#endif

enum { N = 200, BINS = 16 };

#pragma acc routine seq
INLINING static void update(double *product, float *sum, short *count, int *ticket) {
#pragma acc atomic update
  *product *= -1;
#pragma acc atomic update
  *sum += 2;
#pragma acc atomic capture
  *ticket = ++*count;
#pragma acc atomic write
  product[1] = 5;
}

int main(void) {
  double product[2] = {3};
  float sum[1] = {0};
  short count[1] = {0};
  int wrong = 0;
#pragma acc parallel loop gang vector copy(product, sum, count) reduction(+ : wrong)
  for (int i = 0; i < N; i++) {
    double products[BINS + 1] = {0};
    float sums[BINS] = {0};
    short counts[BINS] = {0};
    int bin = i % BINS, ticket;
    products[bin] = i;
    update(product, sum, count, &ticket);
    update(&products[bin], &sums[bin], &counts[bin], &ticket);
    wrong += products[bin] != -i || products[bin + 1] != 5 || sums[bin] != 2 || ticket != 1;
  }
  puts(wrong || product[0] != 3 || sum[0] != 2 * N || count[0] != N ? "wrong" : "ok");
}
