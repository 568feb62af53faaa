// Winds the clock. abi/check.h has the rest of this file's functions.
#ifndef ACCORD_CHECKER_ENTRIES_ITERATIONS_H
#define ACCORD_CHECKER_ENTRIES_ITERATIONS_H

// Opens the level of the gangs.
// Needs: sim's lock.
// Spoils: all times, if the clock is near its end.
void accord_iterations_begin_launch(void);

#endif
