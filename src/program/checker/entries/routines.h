// The names that checked code gives to the data of the runtime's routines.
#ifndef ACCORD_CHECKER_ENTRIES_ROUTINES_H
#define ACCORD_CHECKER_ENTRIES_ROUTINES_H

#include "runtime/events.h"

// The event's cause, with such a name if it has no operand of its own.
AccordCause accord_event_cause(const AccordEvent *event);

#endif
