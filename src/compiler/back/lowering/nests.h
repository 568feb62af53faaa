// Reshapes the canonical loops of a nest.
//
// A canonical loop has a counter in its header, which the latch increases. The header ends by
// comparing it with the end, and goes first to the body and second to the exit.
#ifndef ACCORD_BACK_LOWERING_NESTS_H
#define ACCORD_BACK_LOWERING_NESTS_H

#include "middle/loops/schedule.h"

// The operands of its share.
Value nest_total(const Nest *nest);
Value nest_condition(const Nest *nest);
// Whether it is parallel whatever the values at launch.
bool nest_is_unconditional(const Nest *nest);

// Loops are numbered from the outermost.
Value nest_trips(const Nest *nest, ptrdiff_t loop);
Block nest_header(const Nest *nest, ptrdiff_t loop);
Block *nest_body(const Nest *nest, ptrdiff_t loop);
Block nest_latch(const Nest *nest, ptrdiff_t loop);
Block nest_preheader(const Nest *nest);
Block nest_exit(const Nest *nest);
// The outermost loop's header and body.
Block *nest_blocks(const Nest *nest);
// Whether the value is an instruction of those.
bool nest_has(const Nest *nest, Value value);

// Gives a canonical loop another range.
void loop_set_range(Value counter, Value first, Value end, Value step);
// The loop is no longer canonical after this.
void loop_end_after_one_round(Value counter);
// Gives it one property for the optimiser; the argument may be null.
void loop_hint(Value counter, const char *name, Metadata argument);
void latch_hint(Block latch, const char *name, Metadata argument);
// Asks the optimiser to unroll it, in place of any other property.
void loop_unroll(Value counter, int times);
void latch_unroll(Block latch, int times);

// Makes the first `count` loops one, which runs the given range of their joint iterations. Returns
// that loop's counter. A GPU divides by the share's reciprocals, and may reorder the loops.
// Needs: the loops as they were scheduled, and the share.
// Spoils: their trip counts; the scopes.
Value nest_flatten(const Nest *nest, ptrdiff_t count, Value first, Value end, Value step,
                   bool for_gpu);
// The same for all loops, in strips of the slowest loop's iterations. A strip's indices are
// recovered once, and a stencil finds its neighbours in registers. The length is STRIP_LENGTH or 1.
enum { STRIP_LENGTH = 4 };
void nest_flatten_strips(const Nest *nest, Value first, Value end, Value step, Value length);
Value nest_count_strips(const Nest *nest, Value length);
// The same in batches of several steps, whose loads overlap. LLVM's own unrolling would divide by
// the step first, which a short range cannot pay for.
void nest_flatten_batches(const Nest *nest, Value first, Value end, Value step);

#endif
