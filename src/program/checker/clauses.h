// Checks the operands of a directive. Both need sim's lock.
#ifndef ACCORD_CHECKER_CLAUSES_H
#define ACCORD_CHECKER_CLAUSES_H

#include "runtime/device.h"
#include "runtime/events.h"

// Before the runtime acts on them.
void accord_on_operands(const AccordEvent *event);
// Afterwards: notes the clauses that moved nothing, which explain stale data later.
void accord_on_operands_done(const AccordEvent *event);
// At the end of the program.
void accord_warn_of_leftovers(AccordDevice *device);

#endif
