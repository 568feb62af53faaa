// CUDA Fortran's shuffles and votes, the same on every target. The including file defines these.
#ifndef ACCORD_KERNEL_CUDA_WARP_H
#define ACCORD_KERNEL_CUDA_WARP_H

#include "abi/machine.h"
#include "primitives.h"

static uint32_t warp_lane(void);
static uint64_t warp_read(uint64_t value, uint32_t bytes, uint32_t lane);
static uint32_t warp_ballot(int32_t predicate);
static int32_t block_count(int32_t predicate);

INLINE static uint32_t lane_from(uint32_t own, uint32_t lane, uint32_t width) {
  return (own & -width) | ((lane - 1) & (width - 1));
}

INLINE static uint32_t lane_up(uint32_t own, uint32_t distance, uint32_t width) {
  return (own & (width - 1)) >= distance ? own - distance : own;
}

INLINE static uint32_t lane_down(uint32_t own, uint32_t distance, uint32_t width) {
  return (own & (width - 1)) + distance < width ? own + distance : own;
}

INLINE static uint32_t lane_xor(uint32_t own, uint32_t mask, uint32_t width) {
  return (own ^ mask) < (own & -width) + width ? own ^ mask : own;
}

#define SHUFFLE(mode, tag, Number)                                                                 \
  INLINE Number accord_cuda_sync_shuffle_##mode##_##tag(Number value, uint32_t lane,               \
                                                        const uint32_t *width) {                   \
    uint64_t bits = 0;                                                                             \
    __builtin_memcpy(&bits, &value, sizeof value);                                                 \
    bits = warp_read(bits, sizeof value,                                                           \
                     lane_##mode(warp_lane(), lane, width ? *width : ACCORD_WARP));                \
    __builtin_memcpy(&value, &bits, sizeof value);                                                 \
    return value;                                                                                  \
  }
#define SHUFFLES(mode)                                                                             \
  SHUFFLE(mode, i4, int32_t)                                                                       \
  SHUFFLE(mode, i8, int64_t)                                                                       \
  SHUFFLE(mode, r4, float)                                                                         \
  SHUFFLE(mode, r8, double)

// One for an integer and one for a logical.
#define VOTES(name, result)                                                                        \
  INLINE int32_t accord_cuda_sync_##name##_i4(int32_t predicate) {                                 \
    return (int32_t)(result);                                                                      \
  }                                                                                                \
  INLINE int32_t accord_cuda_sync_##name##_l4(int32_t predicate) {                                 \
    return (int32_t)(result);                                                                      \
  }

// clang-format off
SHUFFLES(from) SHUFFLES(up) SHUFFLES(down) SHUFFLES(xor)
VOTES(ballot, warp_ballot(predicate))
VOTES(any, warp_ballot(predicate) != 0)
VOTES(all, warp_ballot(!predicate) == 0)
VOTES(count, block_count(predicate))
VOTES(or, block_count(predicate) != 0)
VOTES(and, block_count(!predicate) == 0)
// clang-format on

#endif
