// Spells out conversions between reals and integers of more than 64 bits.
#ifndef ACCORD_BACK_GPU_CONVERSIONS_H
#define ACCORD_BACK_GPU_CONVERSIONS_H

#include "llvm/ir.h"

// LLVM would leave them to a library that a GPU lacks.
// Needs: optimised code, since the optimiser may make such conversions.
// Spoils: the conversions.
void conversions_expand(Value function);

#endif
