// Integrates 4 / (1 + x^2) from 0 to 1: one parallel loop with a reduction.
#include <stdio.h>

int main(void) {
  const int steps = 1000000;
  double sum = 0;

#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < steps; i++) {
    double x = (i + 0.5) / steps;
    sum += 4 / (1 + x * x);
  }

  printf("pi is about %.9f\n", sum / steps);
  return 0;
}
