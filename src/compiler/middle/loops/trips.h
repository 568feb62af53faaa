// Builds the trip count of a loop from its test.
#ifndef ACCORD_MIDDLE_LOOPS_TRIPS_H
#define ACCORD_MIDDLE_LOOPS_TRIPS_H

#include "middle/loops/loops.h"

// The loop goes on while `index predicate bound`.
typedef struct LoopTest {
  LLVMIntPredicate predicate;
  Value index, bound;
} LoopTest;

// Sets the loop's trips, distance and stride, or returns why there are none. Notes in the induction
// what the test shows of it.
// Needs: an index that is the induction variable with conversions and sums. The bound, the step and
// the other terms of those sums stand outside the loop.
// Spoils: the builder's place.
const char *trips_build(Loop *loop, LoopTest test, Induction *induction, bool promised);

#endif
