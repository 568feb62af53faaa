// Chooses where the gangs of each kernel combine their atomic updates.
#ifndef ACCORD_BACK_ATOMICS_KEEPERS_H
#define ACCORD_BACK_ATOMICS_KEEPERS_H

#include "back/lowering/lowering.h"

// Tags the updates for the lowerings, and adds a version with tables to the list for some kernels.
// Needs: a region's kernels, still calls, with their code final and the host's code finished.
// Spoils: the blocks of the region's function.
void keepers_choose(Kernel ***kernels);
// Carries out the choice for a GPU. threads.h has the same for the CPU.
// Needs: the shares; the guards in place and storage placed.
// Spoils: the scopes, and the updates that have keepers.
void keepers_lower_for_lanes(Lowering *lowering);

#endif
