// Nests that have statements between their loops, and scalars that leave a nest.
// RUN: %{check} accord-cc -O2 %s
#include "Inputs/expect.h"

static void step_of_middle_loop(void) {
  static int cells[4][4][N];
  long total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < 4; i++) {
#pragma acc loop reduction(+ : total)
    for (int j = 0; j < 4; j++) {
      total += i + j;
#pragma acc loop
      EACH(k) cells[i][j][k] = k;
    }
  }
  EXPECT(total == 48 && cells[3][3][N - 1] == N - 1);
}

// The product is no step that the compiler knows, and the flag is set where no inner loop runs.
static void unknown_steps(int none) {
  static int cells[4][N];
  _Complex float product = 1;
  int flag = 0;
#pragma acc parallel loop reduction(* : product)
  for (int j = 0; j < 4; j++) {
    product *= __builtin_complex(1.0F, 1.0F);
#pragma acc loop
    EACH(k) cells[j][k] = k;
  }
#pragma acc parallel loop reduction(| : flag)
  for (int j = 0; j < 4; j++) {
    if (j == 2)
      flag = 1;
#pragma acc loop
    for (int k = 0; k < none; k++)
      cells[j][k] = 0;
  }
  EXPECT(product == -4 && flag);
}

// The temporary seems to be carried, and the host's share of the construct gets its last value.
static int conditional_temporary(const int *wanted) {
  static int cells[N][N];
  int scale = 0;
#pragma acc kernels loop gang worker independent copyin(wanted[0 : N])
  EACH(i) {
    if (wanted[i])
      scale = 3;
#pragma acc loop vector independent
    EACH(j) cells[i][j] = wanted[i] ? scale * j : 0;
  }
  EXPECT_EACH(i, cells[i][2] == 6 * wanted[i]);
  return scale;
}

// The test of the address is the same in each iteration, and leaves the loop.
static void address_as_number(void) {
  static int cells[N][4];
  int own[40];
#pragma acc parallel loop gang worker num_workers(4) private(own)
  EACH(i) {
#pragma acc loop vector
    for (int j = 0; j < 40; j++)
      own[j] = i;
#pragma acc loop vector
    for (int j = 0; j < 4; j++)
      cells[i][j] = own[j] + (int)((unsigned long)own % 4);
  }
  EXPECT_EACH(i, cells[i][3] == i);
}

// With no clause it is firstprivate, whatever atomics follow its assignment.
static void atomic_on_own_scalar(void) {
  int count = -1, seen = 0;
#pragma acc serial copyout(seen)
  {
    count = 0;
    EACH(i) {
#pragma acc atomic
      count++;
    }
    seen = count;
  }
  EXPECT(seen == N && (count == -1 || !APART));
}

int main(int argc, char **argv) {
  int wanted[N];
  EACH(i) wanted[i] = i % 2;
  step_of_middle_loop();
  unknown_steps(argc - 1);
  conditional_temporary(wanted);
  address_as_number();
  atomic_on_own_scalar();
  puts("ok");
}
