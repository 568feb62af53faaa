// Keeps the stores of reductions' results from making the host wait between launches.
#ifndef ACCORD_MIDDLE_LOOPS_LATE_RESULTS_H
#define ACCORD_MIDDLE_LOOPS_LATE_RESULTS_H

#include "middle/constructs/region.h"

// On a store that the host makes, to an object that the construct only stores results to.
#define TAG_RESULT "accord.result"

// Only a `kernels` construct has such waits.
// Needs: SSA form. No pass of LLVM's may follow before it is split.
// Spoils: nothing; the blocks and edges stay.
void results_store_late(const Region *region);

#endif
