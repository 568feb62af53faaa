// Tells apart the memory of different allocatable arrays.
#ifndef ACCORD_MIDDLE_LOOPS_OWNERS_H
#define ACCORD_MIDDLE_LOOPS_OWNERS_H

#include "middle/constructs/region.h"

// Of two bases that one statement reads out of descriptors. Between statements, `move_alloc` may
// give one array's memory to another. The region is null for a routine.
bool owners_differ(const Region *region, Value first, Value second);

#endif
