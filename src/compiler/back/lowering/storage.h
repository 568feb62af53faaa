// Places private memory on a GPU.
#ifndef ACCORD_BACK_LOWERING_STORAGE_H
#define ACCORD_BACK_LOWERING_STORAGE_H

#include "back/lowering/lowering.h"

// Gives its first argument, which is an array that only one lane uses. If it lies among those of a
// warp, the others are the lane's number in the warp and the bytes that each lane has. Otherwise
// the number is a constant, and means nothing. See gpu/lane_arrays.h.
#define CALL_LANE_ARRAY "accord.lane_array"
enum { LANE_ARRAY_PLACE, LANE_ARRAY_LANE, LANE_ARRAY_ROOM };
Value storage_mark_lane_array(Value place, Value lane, Value bytes);
// On calls of malloc and free, and of their like. They last when the device library is linked.
#define TAG_ALLOCATES "accord.allocates"
#define TAG_FREES "accord.frees"
// On any call that is known to write none of the user's data, and on a pointer that leads to none.
#define TAG_HARMLESS "accord.harmless"

// Also sets the sizes of shared memory and of scratch that the launch must provide.
// Needs: current scopes; the guards in place; contributions not yet lowered.
// Spoils: every storage and release, and so `per_lane`. It adds no block.
void storage_lower(Lowering *lowering);

#endif
