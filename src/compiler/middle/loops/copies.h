// Copies a loop, as a whole or for one iteration.
#ifndef ACCORD_MIDDLE_LOOPS_COPIES_H
#define ACCORD_MIDDLE_LOOPS_COPIES_H

#include "middle/loops/loops.h"

// A loop of which the copy runs only the iteration with this number.
typedef struct Pin {
  const Loop *loop;
  Value iteration;
} Pin;

// Whether a loop can be pinned: it is counted, carries only induction variables, and nothing after
// it uses its values.
bool loop_can_be_pinned(const Loop *loop);
// Puts a copy of a counted loop before an instruction. The pins are a list, of that loop or of any
// within it. Returns the copy of each instruction, and of each block as a value.
// Needs: the loop's own blocks and edges as its forest found them.
// Spoils: the forest, but no loop's own record; the builder's place. The instruction moves to a
// new block.
ValueMap *loop_copy(const Loop *loop, Pin *pins, Value position);
// Empties a loop that could be pinned and makes it end at once. simplify_tidy removes the rest.
void loop_skip(const Loop *loop);
// The successor of its header that is within it.
Block loop_body(const Loop *loop);

#endif
