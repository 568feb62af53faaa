// The form of loop whose iterations can be shared out.
//
// A canonical loop is a counted one with a single induction variable, its counter:
//
//   header:  counter = phi i64 [0, preheader], [next, latch]
//            ...
//            br (icmp slt counter, trips), body, exit
//   latch:   next = add nsw counter, 1
//
// The trip count is known before the loop, and the header's test is the only way out but for dead
// ends. Whatever else the header computes has no effects, and is not used after the loop. Its other
// phis are the recurrences. So a lowering can give the loop any iterations, by changing the
// counter's start, step and end, and need look at nothing else.
#ifndef ACCORD_MIDDLE_LOOPS_CANONICAL_H
#define ACCORD_MIDDLE_LOOPS_CANONICAL_H

#include "middle/loops/counting.h"

// Needs: a counted loop that is not canonical yet. Of several loops, the later in the forest's list
// comes first, since its start and its bound may be made of what an earlier one erases.
// Spoils: the loop's inductions, whose phis are erased. The forest holds.
void loop_make_canonical(Loop *loop);
// For assertions: whether a value is the counter of such a loop, before any lowering.
bool counter_is_canonical(Value counter);
// The number of the iteration that an instruction runs in, in the order of the source.
// Needs: a nest of canonical loops, outermost first.
// Spoils: the builder's place, which is then before the instruction.
Value nest_build_iteration(Loop **nest, Value position);

// A new phi that counts a loop's iterations from 0.
// Spoils: the builder's place.
Value counter_build(Block header, Block preheader, Block latch);
// It is marked as not wrapping only for an iteration that is `in_range`, which the one after the
// last is not.
Value induction_build_value(const Induction *induction, Value iteration, bool in_range);

#endif
