// Moves what does not change in a loop in front of it, loads included.
#ifndef ACCORD_MIDDLE_LOOPS_HOISTING_H
#define ACCORD_MIDDLE_LOOPS_HOISTING_H

#include "middle/loops/loops.h"

// The region is null for a routine.
// Needs: what simplify_tidy leaves.
// Spoils: counts and inductions, and any value that LLVM's tidying finds dead or repeated. The
// blocks and edges stay.
void loops_hoist(const Region *region, Value function);

#endif
