// Keeps an element that an inner loop accumulates into in a register.
#ifndef ACCORD_MIDDLE_LOOPS_ACCUMULATORS_H
#define ACCORD_MIDDLE_LOOPS_ACCUMULATORS_H

#include "middle/loops/nest.h"

// Where the language keeps the loop's other accesses apart from the element.
// Needs: a region that is about to be scheduled, after loops_hoist.
// Spoils: the instructions of its function.
void accumulators_promote(const Region *region);
// The same in a copy of a kernel, where a test at launch can tell. Returns that test, which is
// known at the first nest, and the copy is right only if it holds. Null if nothing has changed.
// Needs: the copy's read-only loads marked.
// Spoils: any forest of the copy. The nests hold.
Value accumulators_promote_if_apart(Value function, Nest *nests);

#endif
