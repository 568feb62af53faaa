// A sweep whose planes lie at distances that only the run knows loads its operands together if
// they are apart, and is right at every distance.
// RUN: %{check} accord-cc -O2 %s
// RUN: rm -rf %t.d && mkdir %t.d && accord-cc -O2 -acc=gpu --save-temps -c %s -o %t.d/t.o
// RUN: grep -oE '(ld|st)\.global' %t.d/t.ptx | cut -c1 | tr -d '\n' | FileCheck %s
// CHECK: lllllllsssssss
#include <stdio.h>
#include <string.h>

enum { LINES = 5, STEPS = 6, ROOM = 400, MIDDLE = ROOM / 2, FARTHEST = 24 };

#define SWEEP                                                                                      \
  for (int line = 0; line < LINES; line++) {                                                       \
    unsigned *a = data + line * ROOM + MIDDLE, *b = a + shift, carried = 1;                        \
    for (long i = 0; i < steps; i++) {                                                             \
      a[i] += carried;                                                                             \
      a[plane + i] *= a[i] | 1;                                                                    \
      b[i] ^= a[plane + i];                                                                        \
      a[i + 1] -= b[i] + a[2 * plane + i];                                                         \
      a[plane + i + 1] += a[i] * 3;                                                                \
      b[i + 2] += a[plane + i];                                                                    \
      a[2 * plane + i] = a[i + 1] - b[i];                                                          \
      carried = a[plane + i + 1] + b[i + 2];                                                       \
    }                                                                                              \
  }

static void sweep(unsigned *data, long steps, long plane, long shift) {
#pragma acc parallel loop gang vector copy(data[0 : LINES * ROOM])
  SWEEP
}

static void sweep_serially(unsigned *data, long steps, long plane, long shift) {
  SWEEP
}

int main(void) {
  static unsigned ours[LINES * ROOM], right[LINES * ROOM];
  for (int i = 0; i < LINES * ROOM; i++)
    ours[i] = right[i] = i * 2654435761u;
  for (long plane = -9; plane <= 9; plane++)
    for (long shift = -FARTHEST; shift <= FARTHEST; shift++) {
      sweep(ours, STEPS, plane, shift);
      sweep_serially(right, STEPS, plane, shift);
      if (memcmp(ours, right, sizeof ours))
        return printf("plane %ld, shift %ld\n", plane, shift);
    }
  puts("ok");
}
