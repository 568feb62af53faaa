// A quotient that a choice may discard is tested for extreme operands only where it is used.
// RUN: rm -rf %t && mkdir %t && cd %t && accord-cc -O2 -save-temps %s -o program
// RUN: FileCheck %s --input-file %t/guarded-division.ptx
// RUN: env ACC_DEVICE_TYPE=sim %t/program | grep -x ok
// Each of the two choices has a test of its own against the lower bound, and the rest share one.
// CHECK-COUNT-3: {{setp.*, 65326284[78];}}
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { KINDS = 9, CASES = KINDS * KINDS * KINDS };

static void divide(const double *in, double *out) {
  double a = in[0], b = in[1], c = in[2];
  double first = a / 3.0, second = b / 7.0;
  out[0] = first < -1e-3 ? 2 * (c / first) : 5;
  out[1] = c == 0 ? 0 : second / c;
}

int main(void) {
  static const double kinds[KINDS] = {0, -0.0, 1.5, -7, 5e-324, -1e-310, -1.7e308, 1e300, INFINITY};
  static double in[CASES][3], out[CASES][2];
  for (int i = 0; i < CASES; i++)
    for (int k = 0, rest = i; k < 3; k++, rest /= KINDS)
      in[i][k] = kinds[rest % KINDS];
#pragma acc parallel loop
  for (int i = 0; i < CASES; i++) {
    double a = in[i][0], b = in[i][1], c = in[i][2];
    double first = a / 3.0, second = b / 7.0, third = c / first, fourth = second / c;
    double results[] = {first < -1e-3 ? 2 * third : 5, c == 0 ? 0 : fourth};
    memcpy(out[i], results, sizeof results);
  }
  int wrong = 0;
  for (int i = 0; i < CASES; i++) {
    double expected[2];
    divide(in[i], expected);
    for (int k = 0; k < 2; k++)
      wrong += isnan(expected[k]) ? !isnan(out[i][k])
                                  : memcmp(&expected[k], &out[i][k], sizeof(double)) != 0;
  }
  printf(wrong ? "%d wrong\n" : "ok\n", wrong);
}
