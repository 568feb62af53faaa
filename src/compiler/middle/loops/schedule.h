// Decides which loops run in parallel, and across which gangs, workers and lanes.
#ifndef ACCORD_MIDDLE_LOOPS_SCHEDULE_H
#define ACCORD_MIDDLE_LOOPS_SCHEDULE_H

#include "middle/loops/nest.h"

// Sees the decisions before they change the loops. It may be null, and must add no block or edge.
struct Planner;
typedef void PlanObserver(const struct Planner *planner);

// Gives the nests, each after those around it. Afterwards no `loop` or `body` intrinsic is left,
// every token is a nest's number or NO_LOOP, and the folds of sequential loops are plain
// arithmetic.
// Needs: a region whose scalars have been read, in the form that simplify_tidy leaves.
// Spoils: any forest of the function, and any of its instructions. It leaves dead code behind.
Nest *schedule_region(Region *region, PlanObserver *observe);
// The same for the version of a routine that all lanes of a gang or worker call.
Nest *schedule_for_team(Value version, const char *name);
// The same for a routine as one lane calls it: only its gang loops are shared out.
// Needs: every region that calls it to have inlined it already.
// Spoils: the same.
Nest *schedule_routine(Value function, PlanObserver *observe);

#endif
