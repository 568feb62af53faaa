// Turns the statement between an atomic directive's markers into one atomic operation.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_ATOMICS_H
#define ACCORD_MIDDLE_CONSTRUCTS_ATOMICS_H

#include "middle/constructs/construct.h"

// Reports a variable that is too wide.
// Needs: private copies in place, since they change which address the statement uses.
// Spoils: the markers; the statement's blocks, loads and store.
void atomic_lower(const Construct *construct);

#endif
