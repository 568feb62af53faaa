// The dimensions that an access's array is declared with.
//
// Programs do run past these, through a dummy `a(1)` or by walking a matrix as one row. So they are
// grounds for a guess or for a test at launch, and never for a proof.
#ifndef ACCORD_MIDDLE_LOOPS_AXES_H
#define ACCORD_MIDDLE_LOOPS_AXES_H

#include "middle/loops/sites.h"

// How many strides fit in the dimension that the stride runs along; 0 if that is not declared.
int64_t axis_room(const Region *region, const Site *site, Polynomial stride);
// The same, but 0 too if the access looks as if it may run on past the dimension's end.
int64_t axis_sure_room(const Region *region, const Site *site, Polynomial stride);

#endif
