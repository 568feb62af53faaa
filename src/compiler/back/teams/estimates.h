// Works out on the host what an integer of device code will be.
#ifndef ACCORD_BACK_TEAMS_ESTIMATES_H
#define ACCORD_BACK_TEAMS_ESTIMATES_H

#include "llvm/ir.h"

// One of the first two is set.
typedef struct Estimator {
  Value kernel_call; // which gives a kernel its arguments
  Value shadows;     // of a routine's arguments, as estimate_arguments makes them
  ValueMap *values, *conditions;
} Estimator;

// Both build at the builder, which must come after all that the estimator has built before.

// As 64 bits. Where the host cannot tell, it is `otherwise`.
Value estimate_integer(Estimator *estimator, Value integer, int64_t otherwise);
// What the host can tell of a call's arguments.
Value estimate_arguments(Estimator *estimator, Value call);

#endif
