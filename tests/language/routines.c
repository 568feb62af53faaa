// Routines at each level and in other files, bind, nohost and declare.
// RUN: %{check} accord-cc %s %S/Inputs/library.c -D_GNU_SOURCE -lm
#include "Inputs/expect.h"

#include <math.h>

extern int factor;
#pragma acc declare copyin(factor)
#pragma acc routine seq
int scaled(int value);
#pragma acc routine vector
void scale_row(int *row, int n);

static int table[4], resident[N], linked[N];
#pragma acc declare create(table) device_resident(resident) link(linked)

#pragma acc routine vector
static int row_sum(const int *row) {
  int sum = 0;
#pragma acc loop vector reduction(+:sum)
  EACH(i) sum += row[i];
  return sum;
}

#pragma acc routine worker
static void plane_sums(int (*plane)[N], int *sums) {
#pragma acc loop worker
  for (int j = 0; j < 3; j++)
    sums[j] = row_sum(plane[j]);
}

#pragma acc routine gang
static void all_sums(int (*cube)[3][N], int (*sums)[3]) {
#pragma acc loop gang
  for (int k = 0; k < 4; k++)
    plane_sums(cube[k], sums[k]);
}

static void levels(void) {
  int cube[4][3][N], sums[4][3];
  for (int row = 0; row < 12; row++)
    EACH(i) cube[row / 3][row % 3][i] = row + i;
#pragma acc parallel loop gang
  for (int row = 0; row < 12; row++)
    scale_row(cube[row / 3][row % 3], N);
#pragma acc parallel num_gangs(3)
  all_sums(cube, sums);
  for (int row = 0; row < 12; row++)
    EXPECT(sums[row / 3][row % 3] == 3 * (row * N + 4950));
}

#pragma acc routine seq nohost
int on_device(void) {
  return 1;
}

#pragma acc routine seq bind(on_device)
int where(void) {
  return 0;
}

static int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int look_up(int i) {
  return table[i % 4] + linked[i];
}
#pragma acc routine(look_up) seq

static void declared(int *result) {
#pragma acc declare copyout(result[0:N])
  table[1] = 10, factor = 2, linked[5] = 100;
#pragma acc update device(table, factor)
#pragma acc parallel loop copyin(linked)
  EACH(i) resident[i] = look_up(i);
#pragma acc parallel loop
  EACH(i) result[i] = scaled(resident[i]) + fibonacci(i % 8);
}

static double maths(int i) {
  int power;
  double whole, sine, cosine, fraction = frexp(i, &power) + modf(i / -4.0, &whole);
  sincos(i, &sine, &cosine);
  return fraction + power + whole + sine * cosine + powf(2, i % 5) + fmod(i, 2.5) + lround(i / 3.0);
}

static void library(void) {
  double results[N];
#pragma acc parallel loop
  EACH(i) results[i] = maths(i);
  EXPECT_EACH(i, fabs(results[i] - maths(i)) < 1e-5);
}

int main(void) {
  library();
  levels();
  int result[N], place = -1;
  declared(result);
  EXPECT_EACH(i, result[i] == 2 * look_up(i) + fibonacci(i % 8));
#pragma acc serial copyout(place)
  place = where();
  EXPECT(where() == 0 && (!APART || place == 1));
  puts("ok");
}
