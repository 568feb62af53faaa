// A dense matrix product as a first port writes it: each element is read many times.

#include "common/noise.h"
#include "common/timing.h"

int main(int argc, char **argv) {
  const int n = pick_size(argc, argv, 100, 500, 2560), cells = n * n;
  double *restrict a = allocate(cells, sizeof *a), *restrict b = allocate(cells, sizeof *b);
  double *restrict c = allocate(cells, sizeof *c);
  for (int i = 0; i < cells; ++i) {
    a[i] = noise(i, 1);
    b[i] = noise(i, 2);
  }

  double times[TIMED_STEPS];
#pragma acc data copyin(a[0:cells], b[0:cells]) copyout(c[0:cells])
  for (int step = -WARMUP_STEPS; step < TIMED_STEPS; ++step) {
    const double start = now_ms();
#pragma omp parallel for
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        double sum = 0;
        for (int k = 0; k < n; ++k)
          sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
    if (step >= 0)
      times[step] = now_ms() - start;
  }

  double checksum = 0;
  for (int i = 0; i < cells; ++i)
    checksum += (1 + i % 7) * c[i];
  printf("product %.4f ms checksum %.10e\n", median(times, TIMED_STEPS), checksum);
}
