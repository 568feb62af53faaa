// Infers how much of a bare pointer's target a construct uses, from the loops that index it.
#ifndef ACCORD_MIDDLE_LOOPS_EXTENTS_H
#define ACCORD_MIDDLE_LOOPS_EXTENTS_H

#include "middle/loops/loops.h"

// Fills in Capture.extents for the pointers whose every access can be bounded. The loops are
// counted.
void extents_infer(const Forest *forest);

#endif
