// The scheduler's working state: what is known and decided about each loop.
#ifndef ACCORD_MIDDLE_LOOPS_PLAN_H
#define ACCORD_MIDDLE_LOOPS_PLAN_H

#include "middle/loops/dependence.h"
#include "middle/loops/nest.h"
#include "middle/loops/recurrence.h"

enum {
  LEVEL_GANG = 1,
  LEVEL_WORKER = 2,
  LEVEL_VECTOR = 4,
  LEVEL_LANES = LEVEL_WORKER | LEVEL_VECTOR
};

typedef struct Plan {
  Loop *loop;
  Loop **nest;          // the loops that it stands for: itself, and those collapsed into it
  unsigned levels;      // that its directive names
  unsigned call_levels; // that the routines take which it calls, at any depth
  unsigned gang_dimension;
  bool is_asserted; // independent on the user's word
  Proof proof;      // it may be parallel if this has a condition
  Recurrence *recurrences;

  struct Plan *collapsed_into; // the plan whose nest it is in, unless that is its own

  // Filled in by levels_choose.
  int64_t most_trips; // a guess, of its own loop
  bool is_shared, on_gangs;
  Scope outside, inside;
  Leeway leeway;
  Value may_slice; // the condition of rows_build_may_slice; null stands for false
} Plan;

typedef struct Planner {
  Forest *forest;
  const Region *region; // null for a routine
  const char *function_name;
  bool has_lanes;       // to give out, as a routine has only in its team version
  unsigned call_levels; // of all the function's calls
  Plan *plans;          // parallel to the forest's loops
  bool all_flat;        // every gang loop can take the lanes too
} Planner;

Plan *plan_of(const Planner *planner, const Loop *loop);
Loop *plan_innermost(const Plan *plan);
// A guess for its whole nest, up to COUNTLESS_TRIPS.
int64_t plan_most_trips(const Planner *planner, const Plan *plan);
// Whether its directive stands in a routine, not in the construct itself.
bool plan_is_orphan(const Planner *planner, const Plan *plan);
bool planner_is_kernels(const Planner *planner);
// Whether the construct is `serial`, or has the sizes that stood for that before it existed.
bool planner_is_serial(const Planner *planner);
// The instructions with effects that are in the loop, but in none of the loops inside.
Value *loop_own_effects(const Loop *loop);

// Counts the loops, works out whether each may run in parallel, and collapses as directives ask.
// Needs: a current forest in which nothing has been counted, built while the loops had their
// `body` intrinsics.
// Spoils: the directive of a loop that could not be collapsed as it asks. Counts and conditions are
// built in preheaders; the forest holds.
void plans_examine(Planner *planner);
// Collapses the only loop inside into the plan's nest, if nothing but its bounds lies between them.
// Needs: a plan with a condition.
// Spoils: the builder's place. Trip counts may move in front of the nest even if it fails.
bool plan_absorb_inner(const Planner *planner, Plan *plan);

#endif
