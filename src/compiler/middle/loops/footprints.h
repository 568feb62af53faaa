// Whether two accesses from one base can meet in different iterations of a loop.
#ifndef ACCORD_MIDDLE_LOOPS_FOOTPRINTS_H
#define ACCORD_MIDDLE_LOOPS_FOOTPRINTS_H

#include "middle/loops/sites.h"

// Builds the condition that they cannot, unless the Affine's doubt holds. It is a constant false if
// no rule applies. The two may be the same access.
// Needs: one invariant base, and a loop within the Affine's scope. The builder stands before that.
// Spoils: nothing. The sites' shapes are unwrapped.
Value footprints_build_separate(Affine *affine, const Loop *loop, Site *write, Site *other);

#endif
