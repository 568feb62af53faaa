// Places private memory on a GPU.
#ifndef ACCORD_BACK_LOWERING_STORAGE_H
#define ACCORD_BACK_LOWERING_STORAGE_H

#include "back/lowering/lowering.h"

// Also sets the sizes of shared memory and of scratch that the launch must provide.
// Needs: current scopes; the guards in place; contributions not yet lowered.
// Spoils: every storage and release, and so `per_lane`. It adds no block.
void storage_lower(Lowering *lowering);

#endif
