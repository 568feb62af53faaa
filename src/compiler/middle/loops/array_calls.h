// Turns the array intrinsics that flang leaves to its runtime into loops.
#ifndef ACCORD_MIDDLE_LOOPS_ARRAY_CALLS_H
#define ACCORD_MIDDLE_LOOPS_ARRAY_CALLS_H

#include "middle/constructs/region.h"

// A call stays if its `dim` is not a constant, its mask is an optional dummy, or its elements are
// of a rare type. Returns whether the function has changed. The region is null for a routine.
// Needs: SSA form, in which a temporary descriptor's fields can be read off.
// Spoils: any forest. If it has changed, the function needs simplifying.
bool array_calls_expand(const Region *region, Value function);

#endif
