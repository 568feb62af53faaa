// Takes a tile's streams through a gang's shared memory.
#ifndef ACCORD_BACK_TILING_STAGES_H
#define ACCORD_BACK_TILING_STAGES_H

#include "back/tiling/patch.h"

// What the lanes that run a tile know of it.
typedef struct Gang {
  Value memory;    // for the largest stage
  Value lane;      // the running one
  Value is_active; // it has a real member
  Value *origins;  // list: the first index of the tile, by axis
} Gang;

// Of shared memory.
int64_t stages_bytes(const Space *space, const Staging *staging);

// These need all lanes of the gang in the same tile, which lies within the loops.

// Gives the members what the space's own staging holds.
// Needs: a patch that has just been started.
void stages_build_tile(Patch *patch, const Gang *gang);
// Its context is the gang.
// Needs: a sweep that is no shorter than its depth.
SweepBuilder stages_build_sweep;

#endif
