// What a comparison that is known to hold says about a counter or an offset.
//
// These build at the builder. Where a fact's doubt holds, they leave their answer as it was.
#ifndef ACCORD_MIDDLE_LOOPS_FACTS_H
#define ACCORD_MIDDLE_LOOPS_FACTS_H

#include "middle/loops/affine.h"

typedef enum Relation { RELATION_EQUAL, RELATION_UNEQUAL, RELATION_POSITIVE } Relation;

// Known where the access runs, unless the doubt holds: how a value compares with 0.
typedef struct Fact {
  Polynomial value;
  Relation relation;
  Value doubt;
} Fact;

// The iterations of one loop in which the access runs.
typedef struct Window {
  Value first, last;
} Window;

// The only loop that the fact varies with, if it does so by 1 or -1 in each iteration; else null.
const Loop *fact_loop(const Affine *affine, const Fact *fact);
// Leaves out iterations at either end in which the fact cannot hold.
Window fact_trim(const Affine *affine, const Fact *fact, const Loop *loop, Window window);
// Tightens a bound of an offset that varies as the fact does, as `b * 64 + j < n` bounds
// `a[b * 64 + j]`.
void fact_clamp(const Affine *affine, const Fact *fact, Polynomial offset, Value *least,
                Value *greatest);

#endif
