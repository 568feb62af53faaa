// Gives lanes their own copies of a scalar that is shared around their loop.
#ifndef ACCORD_BACK_LOWERING_LANE_SCALARS_H
#define ACCORD_BACK_LOWERING_LANE_SCALARS_H

#include "back/lowering/lowering.h"

// Needs: current scopes, and a variable that is about to be shared.
// Spoils: the list of its users. It adds to `per_lane`, but adds no block.
void lane_scalars_separate(Lowering *lowering, Value memory);

#endif
