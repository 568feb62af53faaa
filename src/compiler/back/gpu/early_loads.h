// Moves the loads of an unrolled loop in front of the branches that its atomic updates bring.
#ifndef ACCORD_BACK_GPU_EARLY_LOADS_H
#define ACCORD_BACK_GPU_EARLY_LOADS_H

#include "llvm/ir.h"

// Needs: optimised code, whose atomics have no calls among their alternatives yet.
// Spoils: nothing.
void early_loads_pass_updates(Value function);

#endif
