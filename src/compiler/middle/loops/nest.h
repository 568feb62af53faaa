// What the schedule hands to the lowerings: nests of loops whose iterations are shared out.
#ifndef ACCORD_MIDDLE_LOOPS_NEST_H
#define ACCORD_MIDDLE_LOOPS_NEST_H

#include "middle/loops/canonical.h"

// What runs a piece of code together: all lanes of a gang, those of a worker, or one lane alone.
typedef enum Scope { SCOPE_GANG, SCOPE_WORKER, SCOPE_LANE } Scope;

// The arguments of the share intrinsic. A reciprocal follows for each loop of the nest.
enum { SHARE_CONDITION, SHARE_TOTAL, SHARE_RECIPROCALS };

// Canonical loops (canonical.h) whose iterations are shared out as one space. Each is always
// reached in the one around it, and all trip counts are known before the first. Its token is its
// number in the list. If the condition fails when the program runs, one executor takes all
// iterations, in order.
typedef struct Nest {
  Value share;
  Value *counters;              // list, outermost first
  const Directive **directives; // list: that of each loop, or null
  ptrdiff_t fastest;            // the loop that neighbouring lanes should differ in
  unsigned gang_dimension;      // 1 to 3; 0 if every gang runs all iterations
  Scope outside, inside;
  unsigned line;
  bool is_innermost; // holds no other loop
} Nest;

#endif
