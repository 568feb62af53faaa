// Stores the right-hand side of an array assignment straight into the left, where that is the same.
#ifndef ACCORD_MIDDLE_LOOPS_BYPASS_H
#define ACCORD_MIDDLE_LOOPS_BYPASS_H

#include "middle/constructs/region.h"

// Stands before the copy of a temporary from `malloc` to a target, which are laid out `alike` or
// not. The result says that the target has been filled already.
Value bypass_offer(Value temporary, Value target, Value alike);
// Decides the offers, and leaves none.
// Needs: loops_hoist to have run, or it takes up few.
// Spoils: counts and inductions, and any value that is dead. The blocks and edges stay.
void bypass_temporaries(const Region *region, Value function);

#endif
