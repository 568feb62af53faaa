// Works out values of a region before its construct is entered.
#ifndef ACCORD_MIDDLE_LOOPS_ON_HOST_H
#define ACCORD_MIDDLE_LOOPS_ON_HOST_H

#include "middle/constructs/region.h"

// Null if the value needs more than scalars and the lengths and bounds in descriptors, which are
// known before anything is mapped, or if working it out could fault.
// Needs: a region that is being scheduled: its scalars are read, and its captures not yet mapped.
// Spoils: the builder's place.
Value on_host_build(const Region *region, Value value, ValueMap **built);

#endif
