// Keeps the regions in step with what the runtime does to sim's memory. All need sim's lock.
#ifndef ACCORD_CHECKER_TRANSFERS_H
#define ACCORD_CHECKER_TRANSFERS_H

#include "runtime/events.h"

void accord_on_allocate(const AccordEvent *event);
void accord_on_free(const AccordEvent *event);
void accord_on_map(const AccordEvent *event);
void accord_on_unmap(const AccordEvent *event);
void accord_on_move(const AccordEvent *event);
void accord_on_attach(const AccordEvent *event);
// With the name that checked code has given to the data of a routine.
AccordCause accord_event_cause(const AccordEvent *event);
// Before the bytes move.
void accord_on_transfer(const AccordEvent *event);
void accord_on_stop(const AccordEvent *event);

#endif
