// A scalar whose address goes to a routine stays in memory, and still gets a loop's last value.
// RUN: %{check} accord-cc -O2 %s
#include "../language/Inputs/expect.h"

#include <complex.h>

enum { GANGS = 3 };
#define ROUTINE ACC(acc routine seq) __attribute__((noinline)) static

ROUTINE int look(const int *number) {
  return *number;
}

ROUTINE void set(int *number, int value) {
  *number = value;
}

ROUTINE void turn(double complex *number, int value) {
  *number = value + 2.0 * value * I;
}

static void set_by_some_lanes(void) {
  int out[GANGS], seen[GANGS][N];
#pragma acc parallel loop gang copyout(out, seen)
  for (int i = 0; i < GANGS; i++) {
    int found = -1;
#pragma acc loop vector
    EACH(j) {
      if (i && j % 37 == i) {
        found = j;
        seen[i][j] = look(&found);
      }
      if (i == 2 && j == 90)
        found = -1;
    }
    out[i] = found;
  }
  EXPECT(out[0] == -1 && out[1] == 75 && out[2] == -1 && seen[1][38] == 38);
}

static void temporary_and_result(void) {
  int out[GANGS][N], later[GANGS][N];
  double complex last[GANGS];
#pragma acc parallel loop gang vector_length(32) copyout(out, later, last)
  for (int i = 0; i < GANGS; i++) {
    int own;
    double complex wide;
#pragma acc loop vector
    EACH(j) {
      set(&own, i + j);
      turn(&wide, j);
      out[i][j] = own + (int)cimag(wide);
    }
    last[i] = wide;
#pragma acc loop vector
    EACH(j) later[i][j] = own;
  }
  for (int i = 0; i < GANGS; i++)
    EXPECT_EACH(j, out[i][j] == i + 3 * j && later[i][j] == i + 99 && last[i] == 99 + 198 * I);
}

static void through_workers_and_collapse(void) {
  int nested[GANGS], joined[GANGS];
#pragma acc parallel loop gang num_workers(4) vector_length(32) copyout(nested, joined)
  for (int i = 0; i < GANGS; i++) {
    int found = -1;
#pragma acc loop worker
    for (int k = 0; k < 10; k++)
#pragma acc loop vector
      EACH(j) if ((k == 3 && j == 99) || (k == 6 && j == 5 + i)) {
        found = 1000 * k;
        found = look(&found) + j;
      }
    nested[i] = found;
#pragma acc loop worker vector collapse(2)
    for (int k = 0; k < 10; k++)
      EACH(j) if ((k == 2 && j == 99) || (k == 8 && j == 7)) {
        found = 1000 * k;
        found = look(&found) + j;
      }
    joined[i] = found;
  }
  for (int i = 0; i < GANGS; i++)
    EXPECT(nested[i] == 6005 + i && joined[i] == 8007);
}

int main(void) {
  set_by_some_lanes();
  temporary_and_result();
  through_workers_and_collapse();
  puts("ok");
}
