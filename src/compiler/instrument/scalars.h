// Checks the scalars that device code keeps in registers.
#ifndef ACCORD_INSTRUMENT_SCALARS_H
#define ACCORD_INSTRUMENT_SCALARS_H

#include "middle/loops/loops.h"

// Checks the reads of a phi with TAG_CARRIED.
// Needs: sites_start, and the phi in this loop's header.
// Spoils: nothing; it adds no block.
void scalars_check_carried(const Loop *loop, Value phi);

#endif
