// The size, memory and timing of a workload in C.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARMUP_STEPS = 2, TIMED_STEPS = 9 };

static inline int pick_size(int argc, char **argv, int small, int medium, int large) {
  const char *size = argc > 1 ? argv[1] : "large";
  if (strcmp(size, "small") == 0)
    return small;
  if (strcmp(size, "medium") == 0)
    return medium;
  if (strcmp(size, "large") == 0)
    return large;
  fprintf(stderr, "usage: %s [small|medium|large]\n", argv[0]);
  exit(2);
}

static inline void *allocate(size_t count, size_t size) {
  void *memory = malloc(count * size);
  if (!memory) {
    fprintf(stderr, "out of memory\n");
    exit(1);
  }
  return memory;
}

static inline double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return 1e3 * (double)t.tv_sec + 1e-6 * (double)t.tv_nsec;
}

static inline int compare_doubles(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static inline double median(double *values, int count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}
