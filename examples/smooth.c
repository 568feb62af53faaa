// Smooths a signal, in the three steps of docs/tutorial.md. STEP picks one.
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 100000, SWEEPS = 50 };

static void sweep(int n, const double *from, double *to) {
#pragma acc kernels
  for (int i = 1; i < n - 1; i++)
    to[i] = 0.25 * from[i - 1] + 0.5 * from[i] + 0.25 * from[i + 1];
}

int main(void) {
  double *signal = calloc(POINTS, sizeof *signal), *work = calloc(POINTS, sizeof *work);
  signal[POINTS / 2] = 1;
#if STEP == 2
#pragma acc data copyin(signal[0:POINTS], work[0:POINTS])
#elif STEP == 3
#pragma acc data copy(signal[0:POINTS]) copyin(work[0:POINTS])
#endif
  for (int i = 0; i < SWEEPS; i++) {
    sweep(POINTS, signal, work);
    sweep(POINTS, work, signal);
  }
  printf("the peak is now %.6f\n", signal[POINTS / 2]);
  free(signal);
  free(work);
}
