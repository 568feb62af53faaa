// The first part of the pipeline, which works on the user's functions one at a time.
#ifndef ACCORD_PIPELINE_OUTLINING_H
#define ACCORD_PIPELINE_OUTLINING_H

#include "middle/constructs/region.h"

// Turns directives into calls of the runtime, and compute constructs into regions, which it lists.
// Needs: the unit's tables started, and its markers as the front end left them.
// Spoils: the markers, unless it reports an error.
Region **outline_all(void);

#endif
