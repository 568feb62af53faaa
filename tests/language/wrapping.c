// Indices and subscripts that wrap round give what they give in a serial program.
// RUN: %{check} accord-cc %s
// RUN: accord-cc -acc=sim -Minfo -c %s -o %t.o 2>&1 | FileCheck %s
#include "Inputs/expect.h"

#include <limits.h>
#include <stdint.h>

// Compares the number and the sum of the values that an index takes, and the one that it ends with.
#define SAME(type, first, test, next)                                                              \
  do {                                                                                             \
    uint64_t wanted = 0, found = 0;                                                                \
    type i, end;                                                                                   \
    for (i = (first); test; next)                                                                  \
      wanted += (uint64_t)i * 1024 + 1;                                                            \
    end = i;                                                                                       \
    i = 0;                                                                                         \
    ACC(acc kernels)                                                                               \
    for (i = (first); test; next)                                                                  \
      found += (uint64_t)i * 1024 + 1;                                                             \
    EXPECT(found == wanted && i == end);                                                           \
  } while (0)

static void indices(int one) {
  size_t n = N * one;
  unsigned u = N * one;
  int back = -3 * one;
  SAME(size_t, n - 1, i < n, i += back);
  SAME(size_t, 1, i < n, i -= back);
  SAME(size_t, n - 1, i < n, i--);
  SAME(size_t, n, i != (size_t)-2, i -= 3);
  SAME(unsigned, u - 1, i < u, i += back);
  SAME(unsigned, u - 1, i < n, i -= 7);
  SAME(unsigned, one, i < 0xFFF00000U, i += 0x9E3779B9U);
  SAME(unsigned, -u, i != u, i += 8);
  SAME(unsigned, u, i + 2 > 5, i--);
  SAME(unsigned, 0, i <= UINT_MAX - u * 1000, i += 100000007);
  SAME(int, u - 1, i < n, i += back);
  SAME(int, INT_MIN + one, i < INT_MAX - (1 << 29), i += 1 << 29);
  SAME(uint64_t, one, i < 0xF000000000000000, i += 1UL << 60);
  SAME(uint64_t, one, i < 0xFF00000000000000, i += 0x9E3779B97F4A7C15);
  SAME(unsigned char, 250 * one, i != 4, i++);
  SAME(unsigned char, 250 * one, i < 255, i += 3);
  SAME(unsigned char, one, i != 0, i += 7);
  SAME(unsigned char, u, i > 1, i -= 7);
  SAME(unsigned char, one, i + 1 < 2 * N, i += 258);
  SAME(signed char, u, i > 0, i++);
  SAME(signed char, u, i < 126, i += 25 * one);
  SAME(signed char, one, i < 2 * n, i++);
  SAME(short, 32000 * one, i != -32000, i += 2);
  SAME(short, -one, i >= 2 * n, i -= 100);
  SAME(unsigned short, 65000 * one, (unsigned char)i < 250, i += 9);
}

static void subscripts(unsigned n, unsigned half) {
  int a[4 * N] = {0};
  // Each iteration meets the same element.
#pragma acc kernels
  for (unsigned i = 0; i < n; i++)
    a[i * half * 2] = a[i * half * 2] * 3 % 1001 + 1;
  int wanted = 0;
  EACH(i) wanted = wanted * 3 % 1001 + 1;
  EXPECT(a[0] == wanted);
  a[0] = 0;
#pragma acc kernels
  for (unsigned i = 0; i < 256 * n; i++)
    a[(uint8_t)i] += 1;
#pragma acc kernels
  for (uint64_t i = 0; i < n; i++)
    a[(uint32_t)(i * half * 2) + 300] += 1;
  EXPECT(a[0] == N && a[255] == N && a[256] == 0 && a[300] == N);
}

// None of these wraps, and each stays parallel.
static void tame(unsigned n, unsigned m, int *restrict a, const int *restrict b) {
#pragma acc kernels
  {
    for (unsigned i = 0; i < n; i++) // CHECK: [[@LINE]], Loop is parallelizable{{$}}
      a[i] = b[i + 1];
    for (short i = 0; i < N; i++) // CHECK: [[@LINE]], Loop is parallelizable{{$}}
      a[i] += 1;
    for (size_t i = 0; i < n; i += 3) // CHECK: [[@LINE]], Loop is parallelizable{{$}}
      a[i] += 1;
    for (unsigned i = n - 1; i < n; i--) // CHECK: [[@LINE]], Loop is parallelizable
      a[i] += 1;
    for (unsigned i = 0; i < m; i++)       // CHECK: [[@LINE]], Loop is parallelizable
      for (unsigned j = i + 1; j < m; j++) // CHECK: [[@LINE]], Loop is parallelizable
        a[i * m + j] += 1;
  }
}

int main(int argc, char **argv) {
  indices(argc);
  subscripts(N * argc, 0x80000000U * argc);
  static int a[N], b[N + 1];
  tame(N, 10, a, b);
  EXPECT_EACH(i, a[i] == 2 + (i % 3 == 0) + (i % 10 > i / 10));
  puts("ok");
}
