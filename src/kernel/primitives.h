// What each target gives the code that is linked into kernels.
#ifndef ACCORD_KERNEL_PRIMITIVES_H
#define ACCORD_KERNEL_PRIMITIVES_H

#include "abi/reduce.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE __attribute__((always_inline))

uint32_t accord_gang(uint32_t dimension);
uint32_t accord_gangs(uint32_t dimension);
uint32_t accord_worker(void);
uint32_t accord_workers(void);
uint32_t accord_lane_number(void); // within the worker
uint32_t accord_lanes(void);

void accord_gang_barrier(void);
void accord_worker_barrier(void);
// Of an aligned group of `lanes`, a power of two up to a warp. More lanes are the whole gang.
void accord_team_barrier(uint32_t lanes);
// Exchanges the low `bytes` with the lane whose number differs by xor, in groups of `width`.
uint64_t accord_shuffle(uint64_t value, uint32_t bytes, uint32_t distance, uint32_t width);
// Combines the low `bytes` of the lanes' values, and gives each lane the result.
// Needs: all lanes of an aligned group of `width`, a power of two up to a warp.
AccordPart accord_combine_lanes(AccordPart value, uint32_t bytes, AccordOperator combine,
                                uint32_t width);
// The same value, of which the optimiser then knows nothing.
int64_t accord_hide(int64_t value);
// Orders this lane's accesses as other gangs see them.
void accord_fence(void);

// The reciprocal, good to about 20 bits.
double accord_estimate_reciprocal(double value);

// Shared memory in which the gang's lanes have room for their arrays, or null if the launch gave
// none. It is aligned to 16.
void *accord_lane_memory(void);
bool accord_is_in_stack(const void *address);
// Where the running lane keeps the address of a record in its kernel's frame.
void accord_set_lane_stack(void *record);
void *accord_lane_stack(void);

// Null when the heap is spent.
void *accord_allocate(size_t bytes);
void accord_free(void *memory);
// Each conversion in the format is %lld, %.Ng or %%, and takes one word.
void accord_print(const char *format, const uint64_t *words);
_Noreturn void accord_stop(uint32_t reason, int32_t code, const char *text);

#endif
