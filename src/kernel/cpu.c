// The primitives on the CPU: for its threads, and for the imitated GPU.
#include "abi/abi.h"
#include "primitives.h"

#include <stdio.h>
#include <string.h>

INLINE uint32_t accord_gang(uint32_t dimension) {
  return accord_lane.gang[dimension];
}

INLINE uint32_t accord_gangs(uint32_t dimension) {
  return accord_lane.gangs[dimension];
}

INLINE int64_t accord_hide(int64_t value) {
  return value;
}

INLINE void accord_fence(void) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void accord_stop(uint32_t reason, int32_t code, const char *text) {
  accord_cpu_stop(reason, code, text);
}

INLINE void accord_gang_barrier(void) {
  accord_sim_gang_barrier();
}

INLINE uint64_t accord_shuffle(uint64_t value, uint32_t bytes, uint32_t distance, uint32_t width) {
  (void)bytes;
  return accord_sim_shuffle(value, distance, width);
}

INLINE AccordPart accord_combine_lanes(AccordPart value, uint32_t bytes, AccordOperator combine,
                                       uint32_t width) {
  (void)bytes;
  accord_sim_combine(&value, combine, width);
  return value;
}

INLINE uint32_t accord_worker(void) {
  return accord_lane.worker;
}

INLINE uint32_t accord_workers(void) {
  return accord_lane.workers;
}

INLINE uint32_t accord_lane_number(void) {
  return accord_lane.lane;
}

INLINE uint32_t accord_lanes(void) {
  return accord_lane.lanes;
}

INLINE void *accord_shared_memory(void) {
  return accord_lane.shared;
}

INLINE void *accord_lane_memory(void) {
  return accord_lane.lane_memory;
}

INLINE void accord_worker_barrier(void) {
  accord_sim_worker_barrier();
}

INLINE void accord_team_barrier(uint32_t lanes) {
  if (lanes > ACCORD_WARP)
    accord_sim_gang_barrier();
  else
    accord_sim_shuffle(0, 0, lanes);
}

// As on a GPU, the low words of the operand and of the result are dropped.
INLINE static double high_word(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits &= ~(uint64_t)UINT32_MAX;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

INLINE double accord_estimate_reciprocal(double value) {
  return high_word(1 / high_word(value));
}

INLINE bool accord_is_in_stack(const void *address) {
  return accord_sim_is_in_stack(address);
}

INLINE void accord_set_lane_stack(void *record) {
  *accord_sim_stack_slot() = record;
}

INLINE void *accord_lane_stack(void) {
  return *accord_sim_stack_slot();
}

void *accord_allocate(size_t bytes) {
  return accord_sim_allocate(bytes);
}

void accord_free(void *memory) {
  accord_sim_free(memory);
}

static void print_word(const char *conversion, size_t length, uint64_t word) {
  char format[16] = {0};
  double real;
  memcpy(format, conversion, length);
  memcpy(&real, &word, sizeof real);
  if (format[length - 1] == 'd')
    printf(format, (long long)word);
  else
    printf(format, real);
}

void accord_print(const char *format, const uint64_t *words) {
  flockfile(stdout);
  for (const char *next = format; *next; next++) {
    if (*next != '%' || *++next == '%') {
      putchar(*next);
      continue;
    }
    size_t length = strcspn(next, "dg");
    print_word(next - 1, length + 2, *words++);
    next += length;
  }
  funlockfile(stdout);
}
