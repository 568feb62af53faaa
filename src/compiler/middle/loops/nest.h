// What the schedule hands to the lowerings: nests of loops whose iterations are shared out.
#ifndef ACCORD_MIDDLE_LOOPS_NEST_H
#define ACCORD_MIDDLE_LOOPS_NEST_H

#include "middle/loops/canonical.h"

// What runs a piece of code together: all lanes of a gang, those of a worker, or one lane alone.
typedef enum Scope { SCOPE_GANG, SCOPE_WORKER, SCOPE_LANE } Scope;

// The arguments of the share intrinsic. A reciprocal follows for each loop of the nest.
enum { SHARE_CONDITION, SHARE_TOTAL, SHARE_MAY_SLICE, SHARE_RECIPROCALS };

// A gang loop with so many iterations can keep a GPU busy with no help from the loops inside.
enum { ROWS_FOR_ALL_LANES = 1 << 16 };

// What a launch may know and do about a gang nest and its rows (rows.h).
typedef struct Leeway {
  bool hides_gangs;  // it is all of its kernel's work, and cannot tell how many gangs share it
  bool is_uneven;    // the length of a row depends on the data
  bool is_crosswise; // neighbouring elements lie in neighbouring rows
  bool may_flatten;  // each lane could take whole rows instead
} Leeway;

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
  int64_t repeats;   // estimate_repeats of its innermost loop
  Leeway leeway;
} Nest;

// Their counterparts in a copy of their function.
Nest *nests_cloned(Nest *nests, ShimClone *clone);
// Replaces a fold that has only one part by plain arithmetic.
void fold_resolve(Value fold);

#endif
