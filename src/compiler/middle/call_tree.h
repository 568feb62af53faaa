// What lies below a function of device code: how much of it, and which levels of parallelism.
#ifndef ACCORD_MIDDLE_CALL_TREE_H
#define ACCORD_MIDDLE_CALL_TREE_H

#include "middle/routines.h"

// Sizes are in instructions before optimisation. Only callees that have loops count in them.
typedef struct CallTree {
  int64_t size;     // of the function alone
  int64_t written;  // of those that it leads to, each once
  int64_t expanded; // of the same, once for each way to them, as inlining would copy them
  bool has_loops;   // with directives, in it or below it
  bool is_recursive;
} CallTree;

// Both read a function once, and do not see what later becomes of it.
// Needs: every directive lowered to intrinsics.
// Spoils: nothing, though they may declare the function that a `bind` clause names.
CallTree call_tree_of(Value function);
// That of its directive. A function that has none takes the highest level that is used below it.
RoutineLevel call_tree_level(Value function);

#endif
