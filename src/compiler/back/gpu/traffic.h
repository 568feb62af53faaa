// Spares a lane trips to memory in long stretches of straight code.
#ifndef ACCORD_BACK_GPU_TRAFFIC_H
#define ACCORD_BACK_GPU_TRAFFIC_H

#include "llvm/ir.h"

// Drops the loads and stores that repeat others, and moves loads ahead of stores.
// Needs: optimised code, with its addresses as the optimiser left them.
// Spoils: those accesses, the order within each block, and the function's analyses.
void traffic_reduce(Value function);
// Moves read-only loads ahead of arithmetic and stores, so that they overlap.
// Needs: optimised code.
// Spoils: the order within each block.
void traffic_issue_loads_first(Value function);

#endif
