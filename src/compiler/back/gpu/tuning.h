// Small changes to a kernel that let LLVM's optimiser do better with it.
#ifndef ACCORD_BACK_GPU_TUNING_H
#define ACCORD_BACK_GPU_TUNING_H

#include "middle/kernels/kernel.h"

// Computes subscripts from the 64-bit counters, rather than from their 32-bit truncations.
void tuning_widen_subscripts(Value function, bool through_arithmetic);
// Marks the loads that nothing in a kernel can overwrite, in a clone of its function.
void tuning_mark_read_only(const Kernel *kernel, Value function);
// Asks for short loops over private arrays to be unrolled, so that the arrays can live in
// registers.
void tuning_unroll_private_loops(Value function);
// For optimised code that reads many places and writes them much later: computes their addresses
// again, rather than hold them in registers.
void tuning_recompute_addresses(Value function);
// For optimised code: moves read-only loads ahead of arithmetic and stores, so that they overlap.
void tuning_issue_loads_first(Value function);
// Builds the same value in a way that no compiler can see through.
Value tuning_disguise(Value value);

#endif
