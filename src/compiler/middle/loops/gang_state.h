// What a gang keeps for itself while it runs a loop: private memory, and scalars.
#ifndef ACCORD_MIDDLE_LOOPS_GANG_STATE_H
#define ACCORD_MIDDLE_LOOPS_GANG_STATE_H

#include "middle/loops/plan.h"

// Whether the loop may write a gang's private array, which lanes would then share.
bool gang_memory_may_change(const Planner *planner, const Plan *plan);
// Whether it may write one of the gang's scalars that stay in memory, which workers would share.
bool gang_scalars_may_change(const Planner *planner, const Plan *plan);
// Whether each of those could be a worker's own: a team is passed it, and the gang only sets it.
bool gang_scalars_suit_workers(const Planner *planner, const Plan *plan);
// For a loop that says `gang`: whether its scalars could show which gang ran which iteration.
bool gang_scalars_may_tell(const Planner *planner, const Plan *plan);
// For a gang loop: whether clauses tell the program which iterations one gang runs, in turn.
bool gang_turns_are_known(const Planner *planner, const Plan *plan);
// For a gang loop: whether it is all that its kernel does, and any number of gangs would do alike.
bool gang_count_is_hidden(const Planner *planner, const Plan *plan);

// Gives the loop's lanes one copy of each scalar that they update together.
// Needs: the levels of all loops chosen.
// Spoils: the allocas of those scalars, which arrays replace.
void gang_scalars_share(const Planner *planner, const Plan *plan);
// A reduction's result for a gang's own memory is none that the gangs combine.
// Needs: a region that is being scheduled.
// Spoils: any forest of its function, which it may tidy.
void gang_results_settle(const Region *region);

#endif
