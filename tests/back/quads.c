// A GPU and sim compute with reals of 128 bits in software, which must round as the host does.
// RUN: %{check} accord-cc -O2 -fno-math-errno %s
// RUN: grep accord_quad_divide %t/quads.ptx
//
// RUN: accord-cc -c -DX87 -fno-math-errno %s -o %t.o 2>&1 | FileCheck %s
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef __float128 Quad;

enum { N = 30000, RESULTS = 14 };

static uint64_t next(void) {
  static uint64_t state = 88172645463325252u;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Exponents near 1, near each format's limits, and anywhere; significands that are full or sparse.
static Quad operand(void) {
  static const int centres[] = {16383, 16383, 16383, 16440, 0, 32767, 15340, 16245, 8192};
  int exponent = next() % 8 ? centres[next() % 9] + (int)(next() % 64) - 32 : next() % 32768;
  exponent = exponent < 0 ? 0 : exponent > 32767 ? 32767 : exponent;
  unsigned __int128 bits = (unsigned __int128)next() << 64 | next();
  bits = next() % 3 ? bits : next() % 2 ? ~(unsigned __int128)0 : 0;
  bits ^= (unsigned __int128)(next() % 2) << next() % 128;
  bits = bits >> 16 | (unsigned __int128)(exponent | next() % 2 << 15) << 112;
  Quad value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static void compute(Quad a, Quad b, Quad *results) {
  int is_small = __builtin_fabsf128(a) < 0x1p62;
  __int128 bits;
  memcpy(&bits, &a, sizeof bits);
  Quad all[RESULTS] = {a + b, a - b, a * b, a / b, a * b + a, __builtin_sqrtf128(a), (double)a,
                       (float)a, is_small ? (long)a : 0, is_small ? (__int128)(a * 0x1p60) : 0,
                       bits, (unsigned __int128)bits, __builtin_isinf(a) + 2 * __builtin_isnan(b),
                       (a < b) + 2 * (a == b) + 4 * (a >= b) + 8 * (a != a + b)};
  memcpy(results, all, sizeof all);
#ifdef X87
  // CHECK: quads.c:[[@LINE+1]]{{.*}}: warning: a GPU has no extended precision
  volatile long double extended = a;
#endif
}

int main(void) {
  static Quad in[N][2], found[N][RESULTS];
  for (int i = 0; i < N; i++) {
    in[i][0] = operand();
    in[i][1] = i % 16 ? operand() : in[i][0];
  }
  Quad sum = 0x1p100, most = -1;
#pragma acc parallel loop copyin(in) copyout(found) reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < N; i++) {
    compute(in[i][0], in[i][1], found[i]);
    sum += i;
    most = __builtin_fmaxf128(most, i);
  }
  for (int i = 0; i < N; i++) {
    Quad expected[RESULTS];
    compute(in[i][0], in[i][1], expected);
    for (int k = 0; k < RESULTS; k++)
      if (expected[k] != expected[k] ? found[i][k] == found[i][k]
                                     : memcmp(&expected[k], &found[i][k], sizeof(Quad)))
        return printf("result %d differs for pair %d\n", k, i), 0;
  }
  puts(sum - 0x1p100 == N / 2 * (N - 1) && most == N - 1 ? "ok" : "a reduction is wrong");
}
