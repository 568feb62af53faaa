// Makes one nest of those that hand each other array temporaries, which are then needed no more.
#ifndef ACCORD_MIDDLE_LOOPS_MERGING_H
#define ACCORD_MIDDLE_LOOPS_MERGING_H

#include "middle/constructs/region.h"

// On a temporary of a statement that may name one element in two iterations, if its mask lets only
// one of them assign to it.
#define TAG_UNEVEN "accord.uneven"

// The region is null for a routine.
// Needs: what loops_hoist leaves, and leaves the same.
// Spoils: any forest, and the function's values and blocks.
void temporaries_merge(const Region *region, Value function);

#endif
