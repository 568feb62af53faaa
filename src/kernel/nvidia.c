// The primitives on an NVIDIA GPU. A gang is a block, a worker a row of it, and a lane a thread.
#include "abi/abi.h"
#include "abi/machine.h"
#include "primitives.h"

extern void *accord_table[];
void *malloc(size_t bytes);
void free(void *memory);
int vprintf(const char *format, const void *arguments);

INLINE uint32_t accord_gang(uint32_t dimension) {
  if (dimension == 0)
    return __nvvm_read_ptx_sreg_ctaid_x();
  return dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_y() : __nvvm_read_ptx_sreg_ctaid_z();
}

INLINE uint32_t accord_gangs(uint32_t dimension) {
  if (dimension == 0)
    return __nvvm_read_ptx_sreg_nctaid_x();
  return dimension == 1 ? __nvvm_read_ptx_sreg_nctaid_y() : __nvvm_read_ptx_sreg_nctaid_z();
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

// The lanes of the warp that must meet this one: its group. A meeting takes longer for each other
// mask in the warp, so groups that have all arrived together, and so go on together, use one.
INLINE static uint32_t group_mask(uint32_t width) {
  if (width == ACCORD_WARP || __nvvm_activemask() == UINT32_MAX)
    return UINT32_MAX;
  return (UINT32_MAX >> (ACCORD_WARP - width))
         << (__nvvm_read_ptx_sreg_laneid() & (ACCORD_WARP - width));
}

INLINE void accord_gang_barrier(void) {
  __nvvm_barrier_sync(0);
}

INLINE void accord_team_barrier(uint32_t lanes) {
  if (lanes > ACCORD_WARP)
    __nvvm_bar_sync(0); // the aligned kind, which also brings each warp's lanes together
  else if (lanes > 1)
    __nvvm_bar_warp_sync(group_mask(lanes));
}

INLINE void accord_worker_barrier(void) {
  if (accord_lanes() > ACCORD_WARP)
    accord_gang_barrier();
  else
    accord_team_barrier(accord_lanes());
}

INLINE uint64_t accord_shuffle(uint64_t value, uint32_t bytes, uint32_t distance, uint32_t width) {
  uint32_t mask = group_mask(width);
  uint64_t low =
      (uint32_t)__nvvm_shfl_sync_bfly_i32(mask, (int)value, (int)distance, ACCORD_WARP - 1);
  if (bytes <= 4)
    return low;
  int high = __nvvm_shfl_sync_bfly_i32(mask, (int)(value >> 32), (int)distance, ACCORD_WARP - 1);
  return low | (uint64_t)high << 32;
}

// Each round joins two groups whose numbers differ in one bit, and both combine the same two
// values.
INLINE AccordPart accord_combine_lanes(AccordPart value, uint32_t bytes, AccordOperator combine,
                                       uint32_t width) {
#pragma clang loop unroll(full)
  for (uint32_t distance = ACCORD_WARP / 2; distance; distance /= 2) {
    if (distance >= width)
      continue;
    AccordPart other = {accord_shuffle(value[0], bytes, distance, width), 0};
    if (bytes > 8)
      other[1] = accord_shuffle(value[1], 8, distance, width);
    value = combine(value, other);
  }
  return value;
}

INLINE int64_t accord_hide(int64_t value) {
  __asm__("" : "+l"(value));
  return value;
}

INLINE void accord_fence(void) {
  __nvvm_membar_gl();
}

INLINE double accord_estimate_reciprocal(double value) {
  return __nvvm_rcp_approx_ftz_d(value);
}

extern __attribute__((address_space(3), aligned(16))) char accord_dynamic_shared[];
uint32_t dynamic_shared_bytes(void) __asm__("llvm.nvvm.read.ptx.sreg.dynamic_smem_size");

INLINE void *accord_lane_memory(void) {
  return dynamic_shared_bytes() ? (char *)accord_dynamic_shared : NULL;
}

INLINE bool accord_is_in_stack(const void *address) {
  return __nvvm_isspacep_local(address);
}

// Weak variables are one for all modules that are linked together. Every lane's stack has the same
// addresses, so all lanes of a gang write the same here, and each reads only after it has written.
typedef void *Address;
__attribute__((weak, loader_uninitialized, address_space(3))) Address accord_stack_record;

INLINE void accord_set_lane_stack(void *record) {
  accord_stack_record = record;
}

INLINE void *accord_lane_stack(void) {
  return accord_stack_record;
}

__attribute__((weak)) struct {
  uint32_t taken, freed; // blocks, ever
  uint32_t retried;      // the value of `freed` up to which waiting lanes have tried again
} accord_heap_counts;

enum { NAP_NANOSECONDS = 200000 };
// How long nothing may be freed before the heap counts as spent: if blocks are held, and if not.
static const uint64_t long_wait = 20000000000, short_wait = 100000000;

INLINE static uint32_t read_count(uint32_t *count) {
  return __atomic_load_n(count, __ATOMIC_RELAXED);
}

INLINE static uint64_t nanoseconds(void) {
  return __nvvm_read_ptx_sreg_globaltimer();
}

// Each block that is freed lets one lane try, since failed attempts hold up the lanes that run.
INLINE static bool may_retry(uint32_t freed) {
  uint32_t retried = read_count(&accord_heap_counts.retried);
  return (int32_t)(freed - retried) > 0 &&
         __atomic_compare_exchange_n(&accord_heap_counts.retried, &retried, retried + 1, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

// More lanes may be running than the heap has room for. Those that hold it will end and free it.
__attribute__((noinline, cold)) static void *wait_for_heap(size_t bytes) {
  uint32_t seen = read_count(&accord_heap_counts.freed);
  for (uint64_t since = nanoseconds();;) {
    __asm__ volatile("nanosleep.u32 %0;" : : "r"(NAP_NANOSECONDS));
    uint32_t freed = read_count(&accord_heap_counts.freed);
    bool is_held = read_count(&accord_heap_counts.taken) != freed;
    if (freed != seen)
      since = nanoseconds();
    seen = freed;
    bool is_last = nanoseconds() - since > (is_held ? long_wait : short_wait);
    void *memory = NULL;
    if (is_last || !is_held || may_retry(freed))
      memory = malloc(bytes);
    if (memory || is_last)
      return memory;
  }
}

void *accord_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  memory = memory ? memory : wait_for_heap(bytes);
  if (memory)
    __atomic_fetch_add(&accord_heap_counts.taken, 1, __ATOMIC_RELAXED);
  return memory;
}

void accord_free(void *memory) {
  free(memory);
  if (memory)
    __atomic_fetch_add(&accord_heap_counts.freed, 1, __ATOMIC_RELAXED);
}

void accord_print(const char *format, const uint64_t *words) {
  vprintf(format, words);
}

__attribute__((weak)) uint32_t accord_has_stopped;

// The first lane to stop leaves its reason. The others must not end the kernel before it has.
__attribute__((noinline, cold)) void accord_stop(uint32_t reason, int32_t code, const char *text) {
  volatile AccordDeviceStatus *status = accord_table[0];
  if (__atomic_exchange_n(&accord_has_stopped, 1, __ATOMIC_RELAXED) == 0) {
    size_t length = 0;
    for (; text[length] && length + 1 < sizeof status->text; length++)
      status->text[length] = text[length];
    status->text[length] = '\0';
    status->code = code;
    status->reason = reason;
    __nvvm_membar_sys();
    __builtin_trap();
  }
  while (__atomic_load_n(&accord_has_stopped, __ATOMIC_RELAXED))
    ;
  __builtin_trap();
}
