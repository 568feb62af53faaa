// Scalars that one independent iteration hands to the next.
#ifndef ACCORD_MIDDLE_LOOPS_CARRIED_H
#define ACCORD_MIDDLE_LOOPS_CARRIED_H

#include "middle/loops/plan.h"

// Whether the value is just one of its operands.
bool carried_only_chooses(Value value);
// An instruction that gives the scalar of a header's phi its next value, or null.
Value carried_last_change(const Loop *loop, Value phi);
// A finding, in every build.
void carried_report(const Planner *planner, const Plan *plan, const Recurrence *recurrence);

#endif
