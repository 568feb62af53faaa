// Turns `pack` and `unpack` into parallel loops.
#ifndef ACCORD_MIDDLE_LOOPS_PACKING_H
#define ACCORD_MIDDLE_LOOPS_PACKING_H

#include "middle/constructs/region.h"

// Builds the loops before the call, and says whether it has. They pay only as launches of their
// own, so a call within a loop or outside `kernels` is left alone.
// Needs: what array_calls_expand needs.
// Spoils: any forest.
bool packing_expand(const Region *region, Value call);

#endif
