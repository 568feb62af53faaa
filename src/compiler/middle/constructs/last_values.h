// What a construct gives back of the variables that it takes by value.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_LAST_VALUES_H
#define ACCORD_MIDDLE_CONSTRUCTS_LAST_VALUES_H

#include "middle/constructs/region.h"

// A kernel leaves a pointer or a descriptor in a cell, since the host must translate it back.
bool last_value_needs_cell(const Region *region, const Capture *capture);
// At the end of the construct, before it is outlined.
void last_value_build(const Capture *capture, Value home);
// For a parallel or serial construct in SSA form: finds the reductions that no clause names, and
// stores the other values that must last.
void last_values_lower(Region *region);
// Builds, around the region's call, the host's part for a cell. Returns the cell's address.
Value last_value_build_cell(const Region *region, const Capture *capture, Value first);

#endif
