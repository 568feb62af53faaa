// What a construct and a transfer cost, beside the same through the CUDA runtime in cuda.cu.
#define _POSIX_C_SOURCE 200809L
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LENGTH = 1024, LAUNCHES = 20000, OTHER_MAPPINGS = 100000, BYTES = 1 << 30, ROUNDS = 5 };

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

static double arrays[10][LENGTH];

// Reading the clock makes each construct wait for its kernel.
static void time_launches(const char *name) {
  double *a = arrays[0], *b = arrays[1], *c = arrays[2], *d = arrays[3], *e = arrays[4];
  double *f = arrays[5], *g = arrays[6], *h = arrays[7], *i = arrays[8], *j = arrays[9];
  double best = 1e30;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now_ms(), end = start;
    for (int launch = 0; launch < LAUNCHES; launch++) {
#pragma acc parallel present(a[0:LENGTH], b[0:LENGTH], c[0:LENGTH], d[0:LENGTH], e[0:LENGTH]) \
    present(f[0:LENGTH], g[0:LENGTH], h[0:LENGTH], i[0:LENGTH], j[0:LENGTH])
      {}
      end = now_ms();
    }
    best = end - start < best ? end - start : best;
  }
  printf("%s %.6f ms\n", name, best / LAUNCHES);
}

static void time_transfers(void) {
  char *data = memset(malloc(BYTES), 1, BYTES);
  double up = 1e30, down = 1e30;
  acc_create(data, BYTES);
  for (int round = 0; round < ROUNDS; round++) {
    double start = now_ms();
    acc_update_device(data, BYTES);
    double middle = now_ms();
    acc_update_self(data, BYTES);
    double end = now_ms();
    up = middle - start < up ? middle - start : up;
    down = end - middle < down ? end - middle : down;
  }
  printf("upload %.6f ms\ndownload %.6f ms\n", up, down);
}

int main(void) {
  for (int i = 0; i < 10; i++)
    acc_create(arrays[i], sizeof arrays[i]);
  time_launches("launch");
  double *others = malloc(2 * OTHER_MAPPINGS * sizeof *others);
  for (int i = 0; i < OTHER_MAPPINGS; i++)
    acc_create(others + 2 * i, sizeof *others);
  time_launches("launch-among-mappings");
  time_transfers();
}
