// Private arrays of a size that is known only at run time live in registers while that is small,
// and are right at every size, whichever version runs.
// RUN: %{check} accord-cc -O1 -Minfo %s 2> %t.info
// RUN: FileCheck %s --implicit-check-not 'in registers' < %t.info
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 70, FEW = 40, MOST = 100 };
#define EXPECT(condition)                                                                          \
  ((condition) ? (void)0 : (printf("line %d, size %d\n", __LINE__, n), exit(1)))

static double out[CELLS], in[CELLS][MOST];

// CHECK-LABEL: copied:
// CHECK: Keeping private arrays in registers for each size up to 8
// CHECK: Interleaving the lanes' private arrays
static void copied(int n) {
#pragma acc parallel loop gang vector
  for (int i = 0; i < CELLS; i++) {
    double own[n + 2];
    memset(own, 0, sizeof own);
    memcpy(own + 1, in[i], n * sizeof(double));
    out[i] = 0;
#pragma acc loop seq
    for (int s = 0; s <= n; s++)
      out[i] += (own[s + 1] - own[s]) * s;
  }
  for (int i = 0; i < CELLS; i++)
    EXPECT(out[i] == -(n * i + n * (n - 1) / 2));
}

// CHECK-LABEL: section:
// CHECK: Keeping private arrays in registers for each size up to 8
static void section(int n, float *work) {
#pragma acc parallel loop gang vector private(work[0 : n])
  for (int i = 0; i < CELLS; i++) {
    float sum = 0;
    for (float *next = work; next != work + n; next++)
      *next = sum += i;
    out[i] = 0;
    for (int s = 0; s < n; s++)
      out[i] += work[s];
  }
  for (int i = 0; i < CELLS; i++)
    EXPECT(out[i] == i * n * (n + 1) / 2);
}

typedef struct Model {
  int species;
  unsigned dimensions;
} Model;

// CHECK-LABEL: members:
// CHECK: Keeping private arrays in registers if their loops have at most 8 iterations
static void members(int n, const Model *model) {
#pragma acc parallel loop gang vector copyin(model[0 : 1])
  for (int i = 0; i < CELLS; i++) {
    double mass[FEW], speed[3], sum = 0;
    for (int s = 0; s < model->species; s++)
      mass[s] = in[i][s];
    for (unsigned d = 0; d < model->dimensions; d++)
      speed[d] = d + 1;
    for (int s = 0; s < model->species; s++)
      for (unsigned d = 0; d < model->dimensions; d++)
        sum += mass[s] * speed[d];
    out[i] = sum;
  }
  int speeds = model->dimensions * (model->dimensions + 1) / 2;
  for (int i = 0; i < CELLS; i++)
    EXPECT(out[i] == speeds * (n * i + n * (n - 1) / 2));
}

// The subscripts come from the data, and the members have several sizes.
// CHECK-LABEL: records:
// CHECK: Interleaving the lanes' private arrays
static void records(int n) {
#pragma acc parallel loop gang vector
  for (int i = 0; i < CELLS; i++) {
    struct {
      char small;
      short middle;
      double large;
    } own[n + 1];
    for (int s = 0; s <= n; s++)
      own[s].small = s, own[s].middle = i, own[s].large = s * i;
    int s = (int)in[i][0] % (n + 1);
    out[i] = own[s].small + own[s].middle + own[s].large;
  }
  for (int i = 0; i < CELLS; i++)
    EXPECT(out[i] == i % (n + 1) * (i + 1) + i);
}

// A size that is not on the device is not read before the code would.
static int absent = 3;
static void unread(int n) {
#pragma acc parallel loop gang vector no_create(absent)
  for (int i = 0; i < CELLS; i++) {
    double own[4] = {1};
    if (in[i][0] < 0)
      for (int s = 1; s < absent; s++)
        own[s] = own[s - 1] + 1;
    out[i] = own[0] + own[2];
  }
  EXPECT(out[CELLS - 1] == 1);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 5, 7, 8, 9, FEW, MOST};
  float work[MOST];
  for (int i = 0; i < CELLS; i++)
    for (int s = 0; s < MOST; s++)
      in[i][s] = i + s;
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    int n = sizes[i];
    copied(n);
    section(n, work);
    if (n <= FEW)
      members(n, &(Model){n, i % 4});
    records(n);
    unread(n);
  }
  puts("ok");
}
