// The size and the timing of a workload in C++.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static inline int pick_size(int argc, char **argv, int small, int medium, int large) {
  const char *size = argc > 1 ? argv[1] : "large";
  if (std::strcmp(size, "small") == 0)
    return small;
  if (std::strcmp(size, "medium") == 0)
    return medium;
  if (std::strcmp(size, "large") == 0)
    return large;
  std::fprintf(stderr, "usage: %s [small|medium|large]\n", argv[0]);
  std::exit(2);
}

// Median wall-clock time of a step, which must return synchronised.
template <typename Step> static double median_ms(Step step) {
  constexpr int warmup_steps = 2, timed_steps = 9;
  for (int s = 0; s < warmup_steps; ++s)
    step();
  double times[timed_steps];
  for (double &time : times) {
    const auto start = std::chrono::steady_clock::now();
    step();
    const auto stop = std::chrono::steady_clock::now();
    time = std::chrono::duration<double, std::milli>(stop - start).count();
  }
  std::sort(times, times + timed_steps);
  return times[timed_steps / 2];
}
