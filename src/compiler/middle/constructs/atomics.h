// Turns the statement between an atomic directive's markers into one atomic operation.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_ATOMICS_H
#define ACCORD_MIDDLE_CONSTRUCTS_ATOMICS_H

#include "middle/constructs/construct.h"

void atomic_lower(const Construct *construct);

#endif
