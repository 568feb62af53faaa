// Decides which loops run in parallel, and across which gangs, workers and lanes.
#ifndef ACCORD_MIDDLE_LOOPS_SCHEDULE_H
#define ACCORD_MIDDLE_LOOPS_SCHEDULE_H

#include "middle/loops/loops.h"

// What runs a piece of code together: all lanes of a gang, those of a worker, or one lane alone.
typedef enum Scope { SCOPE_GANG, SCOPE_WORKER, SCOPE_LANE } Scope;

// The arguments of the share intrinsic. A reciprocal follows for each loop of the nest.
enum { SHARE_CONDITION, SHARE_TOTAL, SHARE_RECIPROCALS };

// Canonical loops whose iterations are shared out as one space. Its token is its number in the
// list. If the condition fails when the program runs, one executor takes all iterations, in order.
typedef struct Nest {
  Value share;
  Value *counters;         // list, outermost first
  ptrdiff_t fastest;       // the loop that neighbouring lanes should differ in
  unsigned gang_dimension; // 1 to 3; 0 if every gang runs all iterations
  Scope outside, inside;
  unsigned line;
  bool is_innermost; // holds no other loop
} Nest;

// Sees the decisions before they change the loops. It may be null.
struct Planner;
typedef void PlanObserver(const struct Planner *planner);

// Also resolves the intrinsics of the loops that stay sequential.
Nest *schedule_region(Region *region, PlanObserver *observe);
// For a routine as other files call it: only its gang loops are shared out.
Nest *schedule_routine(Value function, PlanObserver *observe);

#endif
