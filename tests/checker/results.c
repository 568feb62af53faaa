// A store to a firstprivate scalar is a fault only if the host goes on to read the scalar.
// RUN: %{expect} %s
enum { N = 200 };
static double a[N], b[N];
static volatile double sink;

static void lost_result(void) {
  double peak = 0;
#pragma acc serial loop
  for (int i = 0; i < N; i++)
    if (a[i] + i > peak)
      peak = a[i] + 2 * i;
  sink = 2 * peak; // EXPECT error stale-host: add `copy(peak)`
}

static void scratch_that_is_set_again(void) {
  double t = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    t = a[i] + 1;
    b[i] = t * t;
  }
  t = 3;
  sink = t;
}

int main(void) {
  lost_result();
  scratch_that_is_set_again();
}
