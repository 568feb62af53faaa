// Reductions whose result is used too early, or combined in two ways.
// RUN: %{expect} %s
#include <math.h>

enum { N = 200 };
static double a[N], b[N];
static volatile double sink;

static void partial_result(void) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++) {
    sum += a[i];
    b[i] = sum; // EXPECT error race: only one lane's part
  }
  sink = sum;
}

static void other_operator(void) {
  double error = 0;
#pragma acc parallel loop reduction(+:error)
  for (int i = 0; i < N; i++)
    error = fmax(error, a[i]); // EXPECT error race: `reduction(max:error)`
  sink = error;
}

int main(void) {
  partial_result();
  other_operator();
}
