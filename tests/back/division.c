// Runs of divisions get shared reciprocals on a GPU, and must still round as the host does.
// RUN: rm -rf %t && mkdir %t && cd %t && accord-cc -O2 -save-temps %s -o program
// RUN: FileCheck %s --input-file %t/division.ptx
// RUN: env ACC_DEVICE_TYPE=sim %t/program 20000 | grep -x ok
// CHECK-COUNT-2: rcp.approx.ftz.f64
// CHECK-NOT: rcp.approx.ftz.f64
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next(void) {
  static uint64_t state = 88172645463325252u;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Mostly ordinary numbers, with the significands and exponents that are hard among them.
static double operand(void) {
  static const double special[] = {0.0, -0.0, INFINITY, NAN, 5e-324, 1e-310, 1.7e308, 1.0};
  uint64_t kind = next() % 256, significand = next() >> 12, exponent = 1003 + next() % 40;
  if (kind == 0)
    return special[next() % 8];
  exponent = kind == 1 ? next() % 2047 : exponent;
  significand = kind < 32 ? (1ul << 52) - 1 - next() % 8 : kind < 64 ? next() % 8 : significand;
  uint64_t bits = next() << 63 | exponent << 52 | significand;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 20000000, wrong = 0;
  double *in = malloc(5 * n * sizeof *in), *out = malloc(6 * n * sizeof *out);
  for (long i = 0; i < 5 * n; i++)
    in[i] = operand();
#pragma acc parallel loop copyin(in[0:5 * n]) copyout(out[0:6 * n])
  for (long i = 0; i < n; i++) {
    double a = in[i], b = in[n + i], c = in[2 * n + i], d = in[3 * n + i], e = in[4 * n + i];
    double results[] = {a / d, b / d, c / e, b / e, 1.0 / e, a / 3.0};
    for (int k = 0; k < 6; k++)
      out[k * n + i] = results[k];
  }
  for (long i = 0; i < n; i++) {
    double a = in[i], b = in[n + i], c = in[2 * n + i], d = in[3 * n + i], e = in[4 * n + i];
    double results[] = {a / d, b / d, c / e, b / e, 1.0 / e, a / 3.0};
    for (int k = 0; k < 6; k++)
      wrong += isnan(results[k]) ? !isnan(out[k * n + i])
                                 : memcmp(&results[k], &out[k * n + i], sizeof(double)) != 0;
  }
  printf(wrong ? "%ld wrong\n" : "ok\n", wrong);
  return wrong != 0;
}
