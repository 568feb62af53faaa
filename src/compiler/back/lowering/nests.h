// Reshapes the canonical loops of a nest.
#ifndef ACCORD_BACK_LOWERING_NESTS_H
#define ACCORD_BACK_LOWERING_NESTS_H

#include "middle/loops/schedule.h"

Value nest_trips(const Nest *nest, ptrdiff_t loop);
Block nest_header(const Nest *nest, ptrdiff_t loop);
// Gives a canonical loop another range.
void loop_set_range(Value counter, Value first, Value end, Value step);
// The loop is no longer canonical after this.
void loop_end_after_one_round(Value counter);
// Gives it one property for the optimiser; the argument may be null.
void loop_hint(Value counter, const char *name, Metadata argument);
void latch_hint(Block latch, const char *name, Metadata argument);
// Makes the first `count` loops one, which runs the given range of their joint iterations.
// Returns that loop's counter.
Value nest_flatten(const Nest *nest, ptrdiff_t count, Value first, Value end, Value step,
                   bool by_reciprocal);
// The same for all loops, in strips of the slowest loop's iterations. A strip's indices are
// recovered once, and a stencil finds its neighbours in registers. The length is STRIP_LENGTH or 1.
enum { STRIP_LENGTH = 4 };
Value nest_count_strips(const Nest *nest, Value length);
void nest_flatten_strips(const Nest *nest, Value first, Value end, Value step, Value length);

#endif
