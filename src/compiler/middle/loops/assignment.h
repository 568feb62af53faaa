// Turns the array assignments that flang leaves to its runtime into loops.
#ifndef ACCORD_MIDDLE_LOOPS_ASSIGNMENT_H
#define ACCORD_MIDDLE_LOOPS_ASSIGNMENT_H

#include "middle/constructs/region.h"

// Those of derived and character types stay calls. Returns whether the function has changed.
// The region is null for a routine.
// Needs: SSA form, in which a temporary descriptor's fields can be read off.
// Spoils: any forest. If it has changed, the function needs simplifying.
bool assignments_expand(const Region *region, Value function);

#endif
