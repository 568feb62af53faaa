// A bracket that the user's code leaves open is the one error; the directives are not blamed.
// RUN: not %{lower} %s 2>&1 | FileCheck %s --implicit-check-not=error:
int twice(int n) {
#pragma acc serial copy(n)
  n = 2 * (n + 1;
  // CHECK: :[[@LINE-1]]: error: this `(` is never closed
  return n;
}
