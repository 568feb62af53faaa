// Findings name the data of the runtime's routines, and of a routine that a construct calls.
// RUN: %{expect} %s
#include <openacc.h>
#include <stdlib.h>

enum { N = 64 };
static volatile double sink;

static void unset_download(void) {
  double host[N], *scratch = acc_malloc(sizeof host);
  acc_memcpy_from_device(host, scratch, sizeof host);
  sink = 2 * host[3]; // EXPECT error uninitialized: `scratch`
  acc_free(scratch);
}

static void unset_round_trip(void) {
  double *a = malloc(N * sizeof *a);
#pragma acc parallel loop copy(a[0:N])
  for (int i = 1; i < N; i++)
    a[i] = i;
  sink = 2 * a[0]; // EXPECT error uninitialized: set all of `a` before
  free(a);
}

static void whole_update(void) {
  struct { double *values; int count; } list = {calloc(N, sizeof(double)), N};
#pragma acc enter data copyin(list, list.values[0:N])
#pragma acc update device(list) // EXPECT warning host-pointer: update only the members
#pragma acc exit data delete(list.values[0:N], list)
  free(list.values);
}

#pragma acc routine seq
static void bump(double *counter) {
  *counter += 1; // EXPECT error race: the data is that of `totals`
}

static void shared_by_routine(void) {
  static double totals[2];
#pragma acc parallel loop copy(totals)
  for (int i = 0; i < N; i++)
    bump(totals);
}

int main(void) {
  unset_download();
  unset_round_trip();
  whole_update();
  shared_by_routine();
  double *device = acc_malloc(N);
  free(device); // EXPECT error device-pointer-on-host: `acc_free`
}
