// Tells accesses apart by distances that only the running kernel knows.
#ifndef ACCORD_BACK_GPU_DISTANCES_H
#define ACCORD_BACK_GPU_DISTANCES_H

#include "llvm/ir.h"

// A test, and the accesses of one stretch (traffic.c) that lie apart if it passes.
typedef struct Separation Separation;

// Builds the test before the loop. Null if it would not pay.
// Needs: the list of a stretch's accesses, in a loop.
// Spoils: nothing.
Separation *separation_build(ShimAliases *aliases, ShimEvolution *evolution, Value *accesses);
// Adds a copy of the stretch that runs in its place if the test passes, and lists its accesses.
// Spoils: the function's analyses.
Value *separation_add_copy(Separation *separation);
// Of two accesses in that copy.
bool separation_shows_apart(const Separation *separation, Value first, Value second);

#endif
