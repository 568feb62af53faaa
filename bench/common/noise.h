// Input that the C and C++ workloads share with their twins.
#pragma once

#include <stdint.h>

// Reproducible value in [0, 1) for an index and a stream number.
static inline double noise(uint32_t index, uint32_t stream) {
  uint32_t h = index * 0x9e3779b1u + stream * 0x7f4a7c15u;
  h = (h ^ (h >> 16)) * 0x85ebca6bu;
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  return (int)(h >> 8) / 16777216.0;
}
