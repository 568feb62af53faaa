// Guesses how long a loop can be, for choices that affect only speed.
#ifndef ACCORD_MIDDLE_LOOPS_ESTIMATES_H
#define ACCORD_MIDDLE_LOOPS_ESTIMATES_H

#include "middle/loops/loops.h"

// Stands for any number from here on, and for one that is not known. Two can be multiplied.
enum { COUNTLESS_TRIPS = 1 << 30 };

// The most iterations that one run of the loop seems to have.
// Needs: a current forest whose loops have been through loop_count.
// Spoils: nothing, though invariant values may move in front of the loops around it.
int64_t estimate_trips(const Forest *forest, const Loop *loop);
// The most times that an instruction runs in one iteration of the loop, if all loops inside have a
// constant length. Otherwise 0.
// Needs and spoils: the same.
int64_t estimate_repeats(const Forest *forest, const Loop *loop);

#endif
