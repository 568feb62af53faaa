// Small changes to a GPU's code that spare registers.
#ifndef ACCORD_BACK_GPU_TUNING_H
#define ACCORD_BACK_GPU_TUNING_H

#include "llvm/ir.h"

// Asks for short loops over private arrays to be unrolled, so that the arrays can live in
// registers.
// Needs: a lowered kernel, before the optimiser.
// Spoils: its blocks, as its loops get preheaders.
void tuning_unroll_private_loops(Value function);
// Where code reads many places and writes them much later, computes their addresses again, rather
// than hold them in registers.
// Needs: optimised code.
// Spoils: nothing.
void tuning_recompute_addresses(Value function);
// Builds the same value in a way that no compiler can see through.
Value tuning_disguise(Value value);

#endif
