// CUDA Fortran's intrinsics on the imitated GPU, where a block's rows in y and z are its workers.
#include "abi/cuda.h"
#include "cuda_warp.h"

INLINE uint32_t accord_cuda_threads(uint32_t dimension) {
  if (dimension == 0)
    return accord_lane.lanes;
  if (dimension == 1)
    return accord_lane.workers / accord_sim_block_layers();
  return accord_sim_block_layers();
}

INLINE uint32_t accord_cuda_thread(uint32_t dimension) {
  if (dimension == 0)
    return accord_lane.lane;
  if (dimension == 1)
    return accord_lane.worker % accord_cuda_threads(1);
  return accord_lane.worker / accord_cuda_threads(1);
}

INLINE void *accord_cuda_static_shared(uint64_t key, uint64_t bytes) {
  return accord_sim_static_shared(key, bytes);
}

INLINE void *accord_cuda_dynamic_shared(uint64_t bytes) {
  return accord_sim_dynamic_shared(bytes);
}

INLINE void accord_cuda_sync_block(void) {
  accord_sim_gang_barrier();
}

// With only some lanes, which may be all that get here, it lets each of the others take a step.
INLINE void accord_cuda_sync_warp(const uint32_t *mask) {
  accord_sim_shuffle(0, 0, !mask || *mask == UINT32_MAX ? ACCORD_WARP : 1);
}

// Follows each volatile access, so that the threads of a warp go through them together.
INLINE void accord_cuda_sync_step(void) {
  accord_sim_shuffle(0, 0, 1);
}

INLINE void accord_cuda_fence(void) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

INLINE void accord_cuda_fence_block(void) {
  accord_cuda_fence();
}

INLINE void accord_cuda_fence_system(void) {
  accord_cuda_fence();
}

INLINE static uint32_t warp_lane(void) {
  return (accord_lane.worker * accord_lane.lanes + accord_lane.lane) % ACCORD_WARP;
}

INLINE static uint64_t warp_read(uint64_t value, uint32_t bytes, uint32_t lane) {
  (void)bytes;
  return accord_sim_shuffle(value, warp_lane() ^ lane, ACCORD_WARP);
}

// A lane that has ended answers with the asker's own bit.
static uint32_t warp_ballot(int32_t predicate) {
  uint32_t own = (uint32_t)(predicate != 0) << warp_lane(), all = 0;
  for (uint32_t lane = 0; lane < ACCORD_WARP; lane++)
    all |= (uint32_t)warp_read(own, sizeof own, lane);
  return all;
}

static int32_t block_count(int32_t predicate) {
  int32_t *count = accord_sim_static_shared(0, sizeof *count);
  accord_sim_gang_barrier();
  *count = 0;
  accord_sim_gang_barrier();
  *count += predicate != 0;
  accord_sim_gang_barrier();
  return *count;
}
