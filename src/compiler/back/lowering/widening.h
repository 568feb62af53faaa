// Computes subscripts from the 64-bit counters, rather than from their 32-bit truncations.
#ifndef ACCORD_BACK_LOWERING_WIDENING_H
#define ACCORD_BACK_LOWERING_WIDENING_H

#include "llvm/ir.h"

// Needs: canonical loops, whose indices are truncations of their counters.
// Spoils: the extensions that it replaces.
void widening_apply(Value function, bool through_arithmetic);

#endif
