// Looks at the operands of a directive.
#ifndef ACCORD_CHECKER_ENTRIES_OPERANDS_H
#define ACCORD_CHECKER_ENTRIES_OPERANDS_H

#include "runtime/events.h"

// Checks them, before the runtime acts.
// Needs: the device's lock.
void accord_on_operands(const AccordEvent *event);
// Afterwards: notes the clauses that moved nothing, which explain stale data later.
// Needs: sim's lock, and a construct of sim's.
void accord_on_operands_done(const AccordEvent *event);

#endif
