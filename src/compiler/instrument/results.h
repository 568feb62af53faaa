// Finds results that a construct leaves in its own copy of a scalar.
#ifndef ACCORD_INSTRUMENT_RESULTS_H
#define ACCORD_INSTRUMENT_RESULTS_H

#include "middle/constructs/region.h"

void results_start(void);
// For a captured region, before it is outlined. Reports those that the host is sure to miss.
void results_find(const Region *region);
// Leaves the rest to the run, but for those that a reduction has turned out to keep.
// Needs: sites_start.
void results_follow(const Region *region);

#endif
