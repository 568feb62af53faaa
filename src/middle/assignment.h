// Turns the array assignments that flang leaves to its runtime into loops.
#ifndef ACCORD_MIDDLE_ASSIGNMENT_H
#define ACCORD_MIDDLE_ASSIGNMENT_H

#include "middle/unit.h"

// Leaves those of derived and character types alone.
void assignments_expand(Value function);

#endif
