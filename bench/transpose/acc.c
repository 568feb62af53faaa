// A matrix transposition under `tile`: either the reads or the writes stride through memory.

#include "common/noise.h"
#include "common/timing.h"

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 300, 5000, 12000);
  const size_t cells = (size_t)n * n;
  float *restrict in = allocate(cells, sizeof *in), *restrict out = allocate(cells, sizeof *out);
  for (size_t i = 0; i < cells; ++i)
    in[i] = noise(i, 1);

  double times[TIMED_STEPS];
#pragma acc data copyin(in[0:cells]) copyout(out[0:cells])
  for (int step = -WARMUP_STEPS; step < TIMED_STEPS; ++step) {
    const double start = now_ms();
#pragma omp parallel for
#pragma acc parallel loop tile(32, 32)
    for (int row = 0; row < n; ++row)
      for (int column = 0; column < n; ++column)
        out[row * n + column] = in[column * n + row];
    if (step >= 0)
      times[step] = now_ms() - start;
  }

  double checksum = 0;
  for (size_t i = 0; i < cells; ++i)
    checksum += (1 + i % 7) * (double)out[i];
  printf("transpose %.4f ms checksum %.10e\n", median(times, TIMED_STEPS), checksum);
}
