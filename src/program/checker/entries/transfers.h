// Checks the runtime's transfers on sim.
#ifndef ACCORD_CHECKER_ENTRIES_TRANSFERS_H
#define ACCORD_CHECKER_ENTRIES_TRANSFERS_H

#include "runtime/events.h"

// Stops the program if the device's side is not sound.
// Needs: sim's lock, and bytes that have not moved yet.
// Spoils: the marks of both sides, and the ghosts where a download lands.
void accord_on_transfer(const AccordEvent *event);

#endif
