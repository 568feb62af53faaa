// How well a loop suits neighbouring lanes.
#ifndef ACCORD_MIDDLE_LOOPS_CONTIGUITY_H
#define ACCORD_MIDDLE_LOOPS_CONTIGUITY_H

#include "middle/loops/affine.h"

// Whether a step of so many bytes leads to a neighbouring element.
bool stride_is_contiguous(Polynomial stride);
// Counts the accesses that step through neighbouring elements with this loop. The deeper one is
// nested, the more it counts.
// Needs: a current forest whose loops have been through loop_count.
// Spoils: nothing, though invariant values may move in front of the loop.
int loop_contiguity(const Forest *forest, const Loop *loop);

#endif
