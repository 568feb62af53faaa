// Every form of atomic. The file is C++ too.
// RUN: %{check} accord-cc %s
// RUN: %{check} accord-c++ -x c++ %s
#include "Inputs/expect.h"

// An update whose result does not depend on the order gives what the host gets.
#define UPDATE(Type, start, ...)                                                                   \
  {                                                                                                \
    Type x = start, want;                                                                          \
    EACH(i) __VA_ARGS__;                                                                           \
    want = x, x = start;                                                                           \
    ACC(acc parallel loop copy(x))                                                                 \
    EACH(i) { ACC(acc atomic update) __VA_ARGS__; }                                                \
    EXPECT(x == want);                                                                             \
  }
// The values that are captured add up to the same too.
#define CAPTURE(Type, ...)                                                                         \
  {                                                                                                \
    Type x = 1, v, want = 0, total = 0;                                                            \
    EACH(i) {                                                                                      \
      __VA_ARGS__;                                                                                 \
      want += v;                                                                                   \
    }                                                                                              \
    want += x, x = 1;                                                                              \
    ACC(acc parallel loop copy(x) private(v) reduction(+:total))                                   \
    EACH(i) {                                                                                      \
      ACC(acc atomic capture) __VA_ARGS__;                                                         \
      total += v;                                                                                  \
    }                                                                                              \
    EXPECT(total + x == want);                                                                     \
  }

int main(void) {
  UPDATE(int, 0, x++)
  UPDATE(short, 0, --x)
  UPDATE(char, 0, x += i % 2)
  UPDATE(double, 0, x -= i)
  UPDATE(float, 1, x *= i % 10 ? 1 : 2)
  UPDATE(double, 1024, x = x / (i % 10 ? 1 : 2))
  UPDATE(int, 0, x = x + 1.5)
  UPDATE(long, 3, x = 5 - x)
  UPDATE(unsigned, ~0U, x &= ~(1U << i % 9))
  UPDATE(long, 0, x = 1L << i % 50 | x)
  UPDATE(int, 0, x ^= i * i)
  UPDATE(unsigned long, 1, x <<= i % 3 == 0)
  UPDATE(int, -4096, x = x >> (i % 20 == 0))
  CAPTURE(int, v = x++)
  CAPTURE(long, v = --x)
  CAPTURE(double, v = x += 2)
  CAPTURE(float, v = x = 3 - x)
  CAPTURE(int, { v = x; x *= -1; })
  CAPTURE(double, { x = x + 1; v = x; })
  CAPTURE(unsigned, { x--; v = x; })
  CAPTURE(long, { v = x; x = i; })
  int cells[2] = {0, 42}, seen[N];
#pragma acc parallel loop
  EACH(i) {
#pragma acc atomic write
    cells[0] = 7;
#pragma acc atomic read
    seen[i] = cells[1];
  }
  EXPECT_EACH(i, cells[0] == 7 && seen[i] == 42);
  puts("ok");
}
