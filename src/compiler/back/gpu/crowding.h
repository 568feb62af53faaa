// Keeps a loop over many arrays from holding an address for each.
#ifndef ACCORD_BACK_GPU_CROWDING_H
#define ACCORD_BACK_GPU_CROWDING_H

#include "llvm/ir.h"

// Returns whether the function has such a loop.
// Needs: optimised code, since the optimiser would hoist the addresses again.
// Spoils: the addresses of the accesses in such loops.
bool crowding_relieve(Value function);

#endif
