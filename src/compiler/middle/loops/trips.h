// Builds the trip count of a loop from its test.
#ifndef ACCORD_MIDDLE_LOOPS_TRIPS_H
#define ACCORD_MIDDLE_LOOPS_TRIPS_H

#include "middle/loops/loops.h"

// The loop goes on while `index predicate bound`.
typedef struct LoopTest {
  LLVMIntPredicate predicate;
  Value index, bound;
} LoopTest;

// The index is the induction variable, with conversions and invariant sums; the bound is invariant.
// Returns why there is no trip count, or null. Notes in the induction what the test shows of it.
const char *trips_build(Loop *loop, LoopTest test, Induction *induction, bool promised);

#endif
