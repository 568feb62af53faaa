// Moves computations into or out of the blocks that are to become a kernel.
#ifndef ACCORD_MIDDLE_KERNELS_BOUNDARY_H
#define ACCORD_MIDDLE_KERNELS_BOUNDARY_H

#include "middle/loops/loops.h"

// Moves to the position what the span computes from values outside it, addresses apart.
// Needs: a position just before the span, which is entered only at its first block.
// Spoils: nothing.
void boundary_hoist(Span span, Value position);
// Notes that the host needs a value, so that no kernel reads again the bounds that it is made of.
void boundary_keep_on_host(Value value);
// Computes again, at the start of the span, the addresses and loaded values that it takes from
// outside. `accesses` are all that may come between such a load and the span, its own included.
// Needs: `before` to lead straight into the span.
// Spoils: the builder's place. The originals may be left dead.
void boundary_sink_operands(const Region *region, Span span, Block before, Access *accesses,
                            bool is_parallel);
// Moves into the span the variables that only it needs.
// Needs: the loop that the span encloses, though its forest may be stale.
// Spoils: nothing.
void boundary_sink_variables(Span span, const Loop *loop, Value function);

#endif
