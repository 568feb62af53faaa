// A histogram: many atomic updates of few counters.

#include "common/noise.h"
#include "common/timing.h"

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100000, 20000000, 100000000);
  const int bins = pick_size(argc, argv, 50, 200, 200);
  float *values = allocate(n, sizeof *values);
  int *counts = allocate(bins, sizeof *counts);
  for (int i = 0; i < n; ++i)
    values[i] = noise(i, 1);
  memset(counts, 0, bins * sizeof *counts);

  double times[TIMED_STEPS];
#pragma acc data copyin(values[0:n]) copy(counts[0:bins])
  for (int step = -WARMUP_STEPS; step < TIMED_STEPS; ++step) {
    const double start = now_ms();
#pragma omp parallel for reduction(+ : counts[0:bins])
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) {
      const int bin = (int)((double)values[i] * bins);
#pragma acc atomic update
      counts[bin]++;
    }
    if (step >= 0)
      times[step] = now_ms() - start;
  }

  double checksum = 0;
  for (int bin = 0; bin < bins; ++bin)
    checksum += (1.0 + bin % 7) * counts[bin];
  printf("bins %.4f ms checksum %.10e\n", median(times, TIMED_STEPS), checksum);
}
