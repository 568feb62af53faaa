// The conditions under which an access runs.
#ifndef ACCORD_MIDDLE_LOOPS_GUARDS_H
#define ACCORD_MIDDLE_LOOPS_GUARDS_H

#include "middle/loops/loops.h"

typedef struct Guard {
  Value condition;
  bool holds;
} Guard;

// Adds a condition to a list, taken apart at `and`, `or` and `not` as far as each part must hold.
void guards_add(Guard **guards, Value condition, bool holds);
// What the branches within the scope, or else the whole function, say wherever the access runs,
// outermost first. The tests of loops are left out. `are_all` says that in turn it runs wherever
// these hold, in each iteration of the counted loops around it, unless the program stops.
// Needs: a current forest, whose loops have been through loop_count.
// Spoils: nothing.
Guard *guards_of(const Forest *forest, const Loop *scope, Value access, bool *are_all);

#endif
