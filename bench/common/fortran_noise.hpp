// The `noise` of support.f90, for the twins of the Fortran workloads.
#pragma once

#include <cstdint>

// Reproducible value in [0, 1) for an index and a stream number.
static inline double noise(int64_t index, int64_t stream) {
  constexpr int64_t prime = 2147483647;
  const int64_t h = (index * 48271 + stream * 1000003) % prime;
  return double((h * h + 12345) % prime) / double(prime);
}
