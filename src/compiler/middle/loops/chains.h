// Finds the runs of nests that hand each other array temporaries, element by element.
#ifndef ACCORD_MIDDLE_LOOPS_CHAINS_H
#define ACCORD_MIDDLE_LOOPS_CHAINS_H

#include "middle/loops/loops.h"

// One nest of a chain. Its levels are loops, each the only one in the one around it. Those of all
// links that have one place in their lists step along one dimension of the temporaries.
typedef struct Link {
  const Loop *nest;
  const Loop **levels; // list; in the last link, outermost first
} Link;

typedef struct Chain {
  Link *links;        // list, in the order in which they run
  Value *temporaries; // list: those that only the links use
  Value *releases;    // list: of any memory, between the links
} Chain;

// The chains that have no loop in common, as a list in the order of the forest.
// Needs: a current forest whose loops are counted. It finds little unless loops_hoist has run.
// Spoils: the builder's place. Invariant values move in front of their nests.
Chain *chains_find(const Forest *forest);

// The outermost loop around an access that its temporary is older than, or null.
const Loop *chain_nest_of(const Forest *forest, Value access, Value memory);
// The loop that a straight line leads to from another, or null. Lists the blocks of the line.
const Loop *chain_next_nest(const Forest *forest, const Loop *nest, Block **between);

#endif
