// Lowers a kernel for a GPU, real or imitated.
#ifndef ACCORD_BACK_LOWERING_LANES_H
#define ACCORD_BACK_LOWERING_LANES_H

#include "back/lowering/lowering.h"

// Every lane runs the whole kernel, and takes every so many iterations of each loop.
// Needs: a lowering that has just started, in which read-only loads are marked if they ever are.
// Spoils: the nests, and every intrinsic.
void lower_for_lanes(Lowering *lowering);
// The same for a routine's team version, in which the team takes the place of the gang.
// Needs: a version that has just been scheduled.
// Spoils: the same.
void lower_for_team(Lowering *lowering);

#endif
