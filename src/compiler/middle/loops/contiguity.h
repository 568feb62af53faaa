// How well a loop suits neighbouring lanes.
#ifndef ACCORD_MIDDLE_LOOPS_CONTIGUITY_H
#define ACCORD_MIDDLE_LOOPS_CONTIGUITY_H

#include "middle/loops/loops.h"

// Counts the accesses that step through neighbouring elements with this loop. The deeper one is
// nested, the more it counts.
int loop_contiguity(const Forest *forest, const Loop *loop);

#endif
