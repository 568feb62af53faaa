// Infers how much of a bare pointer's target a construct uses, from the loops that index it.
#ifndef ACCORD_MIDDLE_LOOPS_EXTENTS_H
#define ACCORD_MIDDLE_LOOPS_EXTENTS_H

#include "middle/loops/loops.h"

// Fills in Capture.extents for the pointers whose every access can be bounded.
// Needs: the current forest of a region that is being scheduled, whose loops have been through
// loop_count and are not canonical yet.
// Spoils: the builder's place. It leaves dead code in the region; the forest holds.
void extents_infer(const Forest *forest);

#endif
