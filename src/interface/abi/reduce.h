// The memory in which reductions meet. back/lowering sets it aside, and kernel/reduce.c uses it.
#ifndef ACCORD_ABI_REDUCE_H
#define ACCORD_ABI_REDUCE_H

#include "abi/machine.h"

#include <stdint.h>

enum {
  ACCORD_PART_BYTES = 16, // a partial result of any type
  // A gang's shared memory starts with a part for each warp, and one more that says whether the
  // gang is the last.
  ACCORD_IS_LAST_SLOT = ACCORD_MOST_WARPS,
  ACCORD_EXCHANGE_BYTES = (ACCORD_IS_LAST_SLOT + 1) * ACCORD_PART_BYTES,
};

// Of the counters in an AccordHeader, one is a lock. The rest count the gangs that have left a
// part.
enum { ACCORD_LOCK_COUNTER, ACCORD_FIRST_PART_COUNTER };

typedef uint64_t AccordPart __attribute__((vector_size(ACCORD_PART_BYTES)));
typedef AccordPart (*AccordOperator)(AccordPart first, AccordPart second);

// sim's accord_combine_lanes; see kernel/primitives.h.
__attribute__((visibility("default"))) void
accord_sim_combine(AccordPart *part, AccordOperator operation, uint32_t width);

#endif
