// A loop over many arrays puts each address together where it is used, and holds no pointer for it.
// RUN: %{check} accord-cc -O2 %s
// RUN: FileCheck %s --input-file %t/many-arrays.nvidia-optimized.ll
// CHECK: define {{.*}}ptx_kernel
// CHECK-COUNT-20: freeze i64
#include <stdio.h>

enum { COLUMNS = 37, LEVELS = 9 };

#define EACH(X)                                                                                    \
  X(0)                                                                                             \
  X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17)     \
      X(18) X(19) X(20)
#define DECLARE(n) static long field##n[3 * LEVELS * COLUMNS];
#define FILL(n) field##n[i] = i * (n + 1) % 101;
// Slices, levels from the top and from the bottom, and a neighbour.
#define ADD(n)                                                                                     \
  sum += field##n[(n % 3 * levels + (n % 2 ? k : levels - 1 - k)) * columns + i - n % 4 / 3];
#define COLUMN(result)                                                                             \
  long sum = 0;                                                                                    \
  _Pragma("clang loop unroll(disable)") for (long k = 0; k < levels; k++) {                        \
    sum *= 3;                                                                                      \
    EACH(ADD)                                                                                      \
    result[k * columns + i] = sum;                                                                 \
  }

EACH(DECLARE)
static long got[LEVELS * COLUMNS], wanted[LEVELS * COLUMNS];

int main(int count, char **arguments) {
  long columns = COLUMNS + 1 - count, levels = LEVELS + 1 - count;
  for (int i = 0; i < 3 * LEVELS * COLUMNS; i++) {
    EACH(FILL)
  }
#pragma acc parallel loop gang vector
  for (long i = 1; i < columns; i++) {
    COLUMN(got)
  }
  for (long i = 1; i < columns; i++) {
    COLUMN(wanted)
  }
  for (int i = 0; i < LEVELS * COLUMNS; i++)
    if (got[i] != wanted[i])
      return 1;
  puts("ok");
}
