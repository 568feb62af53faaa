// What a construct gives back of the variables that it takes by value.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_LAST_VALUES_H
#define ACCORD_MIDDLE_CONSTRUCTS_LAST_VALUES_H

#include "middle/constructs/region.h"

// A kernel leaves a pointer or a descriptor in a cell, since the host must translate it back.
bool last_value_needs_cell(const Region *region, const Capture *capture);
// Builds what gives the value in the home back.
// Needs: a live capture with its proxies, and the builder at the end of a construct not yet
// outlined.
// Spoils: the builder's place, which may be left under a condition.
void last_value_build(const Capture *capture, Value home);
// Finds the reductions that no clause names, and stores the other values that must last.
// Needs: a parallel or serial construct at REGION_SETTLED.
// Spoils: the result intrinsics, of which none is left; the function's blocks.
void last_values_lower(Region *region);
// Builds, around the region's call, the host's part for a cell. Returns the cell's address.
// Needs: the builder before that call, as region_map runs.
// Spoils: the blocks around the call.
Value last_value_build_cell(const Region *region, const Capture *capture, Value first);

#endif
