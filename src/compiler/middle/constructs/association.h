// Host association: the table of its host's variables that a Fortran internal procedure is passed.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_ASSOCIATION_H
#define ACCORD_MIDDLE_CONSTRUCTS_ASSOCIATION_H

#include "middle/unit.h"

// Gives each call a table of its own, filled just before it. A construct around the call then
// captures the variables themselves, and not a table of host addresses.
// Needs: Fortran, before the function's temporaries are promoted, which dissolves the old table.
// Spoils: nothing.
void associations_expose(Value function);

#endif
