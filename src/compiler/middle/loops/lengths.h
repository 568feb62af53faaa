// Gives a string of deferred length its new length before the construct that assigns it.
#ifndef ACCORD_MIDDLE_LOOPS_LENGTHS_H
#define ACCORD_MIDDLE_LOOPS_LENGTHS_H

#include "middle/constructs/region.h"

// Takes a call of flang's assignment to a captured descriptor, and leaves it as it is.
// Needs: a region that is being scheduled.
// Spoils: the builder's place, and any analyses of the function around the construct.
void length_set_early(const Region *region, Value assignment, const Capture *capture);

#endif
