// CUDA Fortran's intrinsics on an NVIDIA GPU.
#include "cuda_warp.h"

extern __attribute__((address_space(3), aligned(16))) char accord_cuda_dynamic_memory[];

INLINE uint32_t accord_cuda_thread(uint32_t dimension) {
  if (dimension == 0)
    return __nvvm_read_ptx_sreg_tid_x();
  return dimension == 1 ? __nvvm_read_ptx_sreg_tid_y() : __nvvm_read_ptx_sreg_tid_z();
}

INLINE uint32_t accord_cuda_threads(uint32_t dimension) {
  if (dimension == 0)
    return __nvvm_read_ptx_sreg_ntid_x();
  return dimension == 1 ? __nvvm_read_ptx_sreg_ntid_y() : __nvvm_read_ptx_sreg_ntid_z();
}

INLINE void *accord_cuda_dynamic_shared(uint64_t bytes) {
  (void)bytes;
  return (char *)accord_cuda_dynamic_memory;
}

INLINE void accord_cuda_sync_block(void) {
  __nvvm_barrier_sync(0);
}

INLINE void accord_cuda_sync_warp(const uint32_t *mask) {
  __nvvm_bar_warp_sync(mask ? *mask : UINT32_MAX);
}

INLINE void accord_cuda_sync_step(void) {}

INLINE void accord_cuda_fence_block(void) {
  __nvvm_membar_cta();
}

INLINE void accord_cuda_fence(void) {
  __nvvm_membar_gl();
}

INLINE void accord_cuda_fence_system(void) {
  __nvvm_membar_sys();
}

INLINE static uint32_t warp_lane(void) {
  return __nvvm_read_ptx_sreg_laneid();
}

INLINE static uint64_t warp_read(uint64_t value, uint32_t bytes, uint32_t lane) {
  uint64_t low =
      (uint32_t)__nvvm_shfl_sync_idx_i32(UINT32_MAX, (int)value, (int)lane, ACCORD_WARP - 1);
  if (bytes <= 4)
    return low;
  int high = __nvvm_shfl_sync_idx_i32(UINT32_MAX, (int)(value >> 32), (int)lane, ACCORD_WARP - 1);
  return low | (uint64_t)high << 32;
}

INLINE static uint32_t warp_ballot(int32_t predicate) {
  return __nvvm_vote_ballot_sync(UINT32_MAX, predicate != 0);
}

INLINE static int32_t block_count(int32_t predicate) {
  return __nvvm_bar0_popc(predicate);
}
