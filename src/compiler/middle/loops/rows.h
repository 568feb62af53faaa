// What can be done with rows: the iterations of a gang loop that leaves lanes to the loops inside.
#ifndef ACCORD_MIDDLE_LOOPS_ROWS_H
#define ACCORD_MIDDLE_LOOPS_ROWS_H

#include "middle/loops/plan.h"

// Whether each sets memory aside for itself.
bool rows_have_private_memory(const Plan *plan);
// Whether a parallel loop in them has no bound before the nest, as in a sparse matrix.
// Spoils: the builder's place. Trip counts move in front of the nest if they can, and it leaves
// dead code there.
bool rows_are_uneven(const Planner *planner, const Plan *plan);
// Builds the condition under which several gangs may each run a slice of one row.
// Needs: the levels of all loops chosen.
// Spoils: the same.
Value rows_build_may_slice(const Planner *planner, const Plan *plan);

#endif
