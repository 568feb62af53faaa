// Turns Fortran's array statements into nests that can be shared out, with few temporaries.
#ifndef ACCORD_MIDDLE_LOOPS_ARRAY_STATEMENTS_H
#define ACCORD_MIDDLE_LOOPS_ARRAY_STATEMENTS_H

#include "middle/constructs/region.h"

// The region is null for a routine.
// Needs: what simplify_tidy leaves, of a Fortran function. It leaves what loops_hoist does.
// Spoils: any forest, and the function's values and blocks.
void array_statements_prepare(const Region *region, Value function);

#endif
