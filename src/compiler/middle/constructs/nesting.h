// Finds the constructs of a function from their markers, and how they nest.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_NESTING_H
#define ACCORD_MIDDLE_CONSTRUCTS_NESTING_H

#include "middle/constructs/construct.h"

typedef struct Nesting {
  Construct **constructs;         // list, each after its parent
  struct ConstructMap *innermost; // by block
} Nesting;

// Leaves each begin marker last in its block and each end marker alone, and reports jumps into or
// out of a construct. Calls in device code no longer unwind, and their handlers are removed.
// Needs: the function's markers and variables, and no unreachable block.
// Spoils: lists of blocks and instructions; invokes in device code.
Nesting nesting_find(Value function);
// The innermost construct around a block, or null.
// Needs: a block that the function had when nesting_find returned.
Construct *construct_around(const Nesting *nesting, Block block);

#endif
