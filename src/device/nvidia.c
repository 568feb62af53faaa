// The primitives on an NVIDIA GPU. A gang is a block, a worker a row of it, and a lane a thread.
#include "abi/abi.h"
#include "device/primitives.h"

extern void *accord_table[];
void *malloc(size_t bytes);
void free(void *memory);
int vprintf(const char *format, const void *arguments);

INLINE uint32_t accord_gang(uint32_t dimension) {
  return dimension == 0   ? __nvvm_read_ptx_sreg_ctaid_x()
         : dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_y()
                          : __nvvm_read_ptx_sreg_ctaid_z();
}

INLINE uint32_t accord_gangs(uint32_t dimension) {
  return dimension == 0   ? __nvvm_read_ptx_sreg_nctaid_x()
         : dimension == 1 ? __nvvm_read_ptx_sreg_nctaid_y()
                          : __nvvm_read_ptx_sreg_nctaid_z();
}

INLINE uint32_t accord_worker(void) {
  return __nvvm_read_ptx_sreg_tid_y();
}

INLINE uint32_t accord_workers(void) {
  return __nvvm_read_ptx_sreg_ntid_y();
}

INLINE uint32_t accord_lane_number(void) {
  return __nvvm_read_ptx_sreg_tid_x();
}

INLINE uint32_t accord_lanes(void) {
  return __nvvm_read_ptx_sreg_ntid_x();
}

// The lanes of the warp that are in this one's group.
INLINE static uint32_t group_mask(uint32_t width) {
  return (UINT32_MAX >> (32 - width)) << (__nvvm_read_ptx_sreg_laneid() & (32 - width));
}

INLINE void accord_gang_barrier(void) {
  __nvvm_barrier_sync(0);
}

INLINE void accord_worker_barrier(void) {
  __nvvm_bar_warp_sync(group_mask(accord_lanes()));
}

INLINE uint64_t accord_shuffle(uint64_t value, uint32_t bytes, uint32_t distance, uint32_t width) {
  uint32_t mask = group_mask(width);
  uint64_t low = (uint32_t)__nvvm_shfl_sync_bfly_i32(mask, (int)value, (int)distance, 31);
  if (bytes <= 4)
    return low;
  return low | (uint64_t)__nvvm_shfl_sync_bfly_i32(mask, (int)(value >> 32), (int)distance, 31)
                   << 32;
}

INLINE int64_t accord_hide(int64_t value) {
  __asm__("" : "+l"(value));
  return value;
}

INLINE void accord_fence(void) {
  __nvvm_membar_gl();
}

void *accord_allocate(size_t bytes) {
  return malloc(bytes);
}

void accord_free(void *memory) {
  free(memory);
}

void accord_print(const char *format, const uint64_t *words) {
  vprintf(format, words);
}

static uint32_t has_stopped;

// The first lane to stop leaves its reason. The others must not end the kernel before it has.
__attribute__((noinline, cold)) void accord_stop(uint32_t reason, int32_t code, const char *text) {
  volatile AccordDeviceStatus *status = accord_table[0];
  if (__atomic_exchange_n(&has_stopped, 1, __ATOMIC_RELAXED) == 0) {
    size_t length = 0;
    for (; text[length] && length + 1 < sizeof status->text; length++)
      status->text[length] = text[length];
    status->text[length] = '\0';
    status->code = code;
    status->reason = reason;
    __nvvm_membar_sys();
    __builtin_trap();
  }
  while (__atomic_load_n(&has_stopped, __ATOMIC_RELAXED))
    ;
  __builtin_trap();
}
