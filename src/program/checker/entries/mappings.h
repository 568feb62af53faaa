// Keeps the shadows in step with what the runtime does to sim's memory. All need sim's lock.
#ifndef ACCORD_CHECKER_ENTRIES_MAPPINGS_H
#define ACCORD_CHECKER_ENTRIES_MAPPINGS_H

#include "runtime/events.h"

// Spoils: the new memory, which is filled with junk.
void accord_on_allocate(const AccordEvent *event);
void accord_on_free(const AccordEvent *event);
void accord_on_map(const AccordEvent *event);
void accord_on_unmap(const AccordEvent *event);
void accord_on_move(const AccordEvent *event);
// Also for detaching.
void accord_on_attach(const AccordEvent *event);
void accord_on_stop(const AccordEvent *event);

#endif
