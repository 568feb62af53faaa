// Makes the recurrences of a parallel nest end in folds, which join the parts of its executors.
#ifndef ACCORD_MIDDLE_LOOPS_FOLDS_H
#define ACCORD_MIDDLE_LOOPS_FOLDS_H

#include "middle/loops/loops.h"

// Fits the `max` and `min` in a loop's clauses to what its code does with NaN.
// Needs: its token not yet replaced, and the loops inside it done, since their folds are its steps.
// Spoils: nothing.
void folds_refine_clauses(const Loop *loop);
// Gives each reduction, search and last value that no clause names a fold with this token.
// Needs: a nest of canonical loops, outermost first, whose trip counts are known before it.
// Spoils: the Recurrences of its loops, and the builder's place.
void folds_build(Loop **nest, Value token);

#endif
