// Single precision follows IEEE 754, where a GPU's quickest instructions do not.
// RUN: %{check} accord-cc -O2 %s -lm
// RUN: FileCheck %s --input-file %t/denormals.ptx --implicit-check-not approx --implicit-check-not .ftz
// CHECK-DAG: sqrt.rn.f32
// CHECK-DAG: div.rn.f32
// CHECK-DAG: atom{{.*}}.cas.b32
#include <math.h>
#include <stdio.h>

enum { N = 100 };

int main(void) {
  float tiny[N], roots[N], total[1] = {0};
  for (int i = 0; i < N; i++)
    tiny[i] = 0x1p-149f * i;
#pragma acc parallel loop copyin(tiny) copyout(roots) copy(total)
  for (int i = 0; i < N; i++) {
    roots[i] = sqrtf(tiny[i]) / (i + 1);
#pragma acc atomic update
    total[0] += tiny[i];
  }
  for (int i = 0; i < N; i++)
    if (roots[i] != sqrtf(tiny[i]) / (i + 1))
      return printf("root %d is %a\n", i, roots[i]);
  puts(total[0] == 0x1p-149f * (N * (N - 1) / 2) ? "ok" : "the sum has lost denormals");
}
