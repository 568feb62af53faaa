// Brings the loops that flang makes for some array statements into the form of its others.
#ifndef ACCORD_MIDDLE_LOOPS_STATEMENTS_H
#define ACCORD_MIDDLE_LOOPS_STATEMENTS_H

#include "middle/loops/loops.h"

// Each says whether it has changed the function.
// Needs: a current forest whose loops are counted, of a function that loops_hoist has been through.
// Spoils: if it has changed anything, the forest; the function then needs simplifying.

// ---- stacks.c ----

// Gives each iteration of a `forall` or `where` a fixed place in the temporaries that it pushes to.
bool stacks_index(const Forest *forest);

// ---- products.c ----

// Makes the sum in `matmul` the innermost loop.
bool products_turn(const Forest *forest);

// ---- pieces.c ----

// Makes one loop of those in which `cshift` or `eoshift` fills a column.
bool pieces_join(const Forest *forest);

// ---- short_lists.c ----

// These two, in this order, let the result of `maxloc` or a short constructor stay in registers.
bool short_lists_move_to_stack(const Forest *forest);
bool short_lists_unroll(const Forest *forest);

#endif
