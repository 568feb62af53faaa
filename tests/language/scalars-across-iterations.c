// What loops hand on in scalars: extremes over NaN, last values, and a gang's own scalars.
// RUN: %{check} accord-cc %s -lm
#include "Inputs/expect.h"

#include <math.h>

enum { MANY = 1000 };

static void extremes(int n) {
  static double a[MANY];
  static float none[MANY];
  for (int i = 0; i < n; i++)
    a[i] = i % 7 == 5 ? NAN : i % 50, none[i] = NAN;
  a[100] = 500, a[200] = -500;
  double most = NAN, least = 1e9, compared = 0, stuck = NAN;
  float empty = NAN, low = -INFINITY;
#pragma acc parallel loop reduction(max : most, compared, stuck, empty, low) reduction(min : least)
  for (int i = 0; i < n; i++) {
    most = fmax(most, a[i]), least = fmin(a[i], least);
    empty = fmaxf(empty, none[i]), low = fmaxf(low, none[i]);
    if (a[i] > compared)
      compared = a[i];
    stuck = a[i] > stuck ? a[i] : stuck;
  }
  EXPECT(most == 500 && least == -500 && compared == 500 && isnan(stuck));
  EXPECT(isnan(empty) && low == -INFINITY);
  most = least = NAN, compared = 0;
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    most = fmax(most, a[i]);
    least = a[i] < least ? a[i] : least;
    compared = compared < a[i] ? a[i] : compared;
  }
  EXPECT(most == 500 && isnan(least) && compared == 500);
  double zero = -0.0;
#pragma acc parallel loop reduction(+ : zero)
  for (int i = 0; i < n; i++)
    zero += -0.0 * i;
  EXPECT(signbit(zero));
}

static void not_reductions(const int *a, int n) {
  int previous = -1, current = -1, mixed = 0, count = 0, twin = 0, rounds = 0;
#pragma acc kernels copyin(a[0 : n])
  {
    for (int i = 0; i < n; i++)
      previous = current, current = a[i];
    for (int i = 0; i < n; i++) {
      int below = -a[i], some = i == 5 ? -3 : 0;
      mixed = (unsigned)some > (unsigned)mixed ? some : mixed;
      mixed = below + 2 > mixed ? below + 2 : mixed;
    }
  }
  EXPECT(previous == n - 2 && current == n - 1 && mixed == -3);
  // Three counters that the optimiser could take for one another.
  int out[2];
#pragma acc parallel num_gangs(1) copyin(a[0 : n]) copy(count, rounds) copyout(out)
  {
    int own = 0, index = 0;
#pragma acc loop vector reduction(+ : count, rounds)
    for (int i = 0; i < n; i++) {
      if (a[i] % 2)
        count++, own++;
      rounds++, index++;
    }
    out[0] = own, out[1] = index;
  }
  EXPECT(count == n / 2 && out[0] == n / 2 && rounds == n && out[1] == n);
#pragma acc kernels loop reduction(+ : twin) copyin(a[0 : n])
  for (int i = 0; i < n; i++)
    if (a[i] % 2)
      twin++;
  EXPECT(twin == n / 2);
}

// The lanes run along the outer loop, so they do not take the iterations in order.
static void last_values(int n) {
  static int grid[300][300];
  int last = -1;
  grid[3][290] = grid[280][2] = grid[7][280] = grid[200][290] = grid[290][100] = 1;
#pragma acc kernels num_gangs(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (grid[j][i])
        last = i * n + j;
  EXPECT(last == 290 * n + 200);
}

#pragma acc routine seq
__attribute__((noinline)) static int take(int *counter) {
  int ticket;
#pragma acc atomic capture
  ticket = (*counter)++;
  return ticket;
}

#pragma acc routine seq
__attribute__((noinline)) static void set(int *place, int value) { *place = value; }

static void gang_scalars(void) {
  int out[8], seen[4][N] = {{0}}, memo, other;
  int host = acc_get_device_type() == acc_device_host;
#pragma acc parallel num_gangs(8) private(memo, other) copyout(out)
  {
#pragma acc loop gang(static : 1)
    for (int g = 0; g < 8; g++)
      memo = 100 + g;
#pragma acc loop gang(static : 1)
    for (int g = 0; g < 8; g++)
      set(&other, 2 * g);
#pragma acc loop gang(static : 1)
    for (int g = 0; g < 8; g++)
      out[g] = host ? 100 + 3 * g : memo + other;
  }
  for (int g = 0; g < 8; g++)
    EXPECT(out[g] == 100 + 3 * g);
#pragma acc parallel loop gang
  for (int g = 0; g < 4; g++) {
    int counter = 0, found = -1, temporary;
#pragma acc loop vector
    EACH(j) {
      set(&temporary, j);
      seen[g][take(&counter)] = 1 + (temporary != j);
      if (j == 77)
        set(&found, j + g);
    }
    out[g] = found;
  }
  EXPECT_EACH(j, seen[3][j] == 1);
  EXPECT(out[0] == 77 && out[3] == 80);
}

// Lanes that were added here would share the gang's buffers.
static void swapped_buffers(int flip) {
  int out[N], first[2], second[2];
#pragma acc parallel private(first, second)
  {
    int *work = flip ? first : second;
#pragma acc loop gang
    EACH(i) {
      work[i % 2] = i;
      set(&work[1 - i % 2], i);
      out[i] = work[0] + work[1];
    }
  }
  EXPECT_EACH(i, out[i] == 2 * i);
}

// A kernel has counters for only so many results.
static void many_results(void) {
  struct {
    int bins[70];
  } all = {{0}};
#pragma acc kernels loop reduction(+ : all)
  for (int i = 0; i < 700; i++)
    all.bins[i % 70] += i % 70;
  EXPECT(all.bins[1] == 10 && all.bins[69] == 690);
}

int main(int argc, char **argv) {
  static int numbers[MANY];
  for (int i = 0; i < MANY; i++)
    numbers[i] = i;
  extremes(MANY * argc);
  not_reductions(numbers, MANY * argc);
  last_values(300 * argc);
  gang_scalars();
  swapped_buffers(argc);
  many_results();
  puts("ok");
}
