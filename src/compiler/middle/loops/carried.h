// Scalars that one independent iteration hands to the next.
#ifndef ACCORD_MIDDLE_LOOPS_CARRIED_H
#define ACCORD_MIDDLE_LOOPS_CARRIED_H

#include "middle/loops/recurrence.h"

// An instruction that gives the scalar of a header's phi its next value, or null.
Value carried_last_change(const Loop *loop, Value phi);
// A finding, in every build.
// Needs: a carried recurrence of a loop with a directive.
// Spoils: nothing.
void carried_report(const Forest *forest, const Recurrence *recurrence);

#endif
