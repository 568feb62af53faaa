// What one loop or construct leaves in a scalar for the next.
// RUN: %{check} accord-cc -O2 %s
#include "Inputs/expect.h"

static void result_before_own_copy(void) {
  int out[N], sum = 0;
#pragma acc kernels
  EACH(i) sum += i;
#pragma acc parallel
  {
    sum = 3;
#pragma acc loop
    EACH(i) out[i] = sum;
  }
  EXPECT(out[5] == 3 && (sum == N * (N - 1) / 2 || !APART));
}

static void loop_that_only_reads(void) {
  int out[N], sum = 0;
#pragma acc parallel num_gangs(1) reduction(+ : sum)
  {
#pragma acc loop vector reduction(+ : sum)
    EACH(i) sum += 1;
#pragma acc loop vector
    EACH(i) out[i] = sum + i;
  }
  EXPECT_EACH(i, out[i] == N + i);
}

static void sum_of_each_gang(void) {
  int out[N], sum;
#pragma acc parallel num_gangs(4)
  {
    sum = 0;
#pragma acc loop vector reduction(+ : sum)
    EACH(i) sum += 1;
#pragma acc loop gang vector
    EACH(i) out[i] = sum;
  }
  EXPECT_EACH(i, out[i] == N);
}

static void index_keeps_its_value(void) {
  int found[N], k = -1;
#pragma acc parallel loop gang vector
  EACH(i) {
#pragma acc loop seq
    for (k = 0; k < N; k++)
      if (k * k >= i)
        break;
    found[i] = k;
  }
  EXPECT_EACH(i, found[i] == -1);
}

// In kernels a loop is `auto`, whichever file its text comes from.
static void included_loop(void) {
  static int sums[10 * N];
#pragma acc kernels
  {
#line 5000 "body.h"
#pragma acc loop
    for (int i = 10 * N - 2; i >= 0; i--)
      sums[i] = sums[i + 1] + 1;
#line 68 "scalars-between-loops.c"
  }
  EXPECT(sums[0] == 10 * N - 1);
}

int main(void) {
  result_before_own_copy();
  loop_that_only_reads();
  sum_of_each_gang();
  index_keeps_its_value();
  included_loop();
  puts("ok");
}
