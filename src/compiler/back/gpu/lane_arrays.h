// A lane's own arrays, and the places that suit them on a GPU: registers, or else coalesced memory.
#ifndef ACCORD_BACK_GPU_LANE_ARRAYS_H
#define ACCORD_BACK_GPU_LANE_ARRAYS_H

#include "llvm/ir.h"

// Whether the value is an alloca, a marked array or a new block of the heap.
bool lane_array_is_made_by(Value value);
// Those that nothing reaches but the function's own accesses, each of which reaches only that
// array. As a list.
Value *lane_arrays_in(Value function);
// Their addresses, and the lengths of those that copy or fill.
Value *lane_array_subscripts(Value array);
// Makes copies and fills of run-time length into loops over elements, except on the stack.
// Spoils: the blocks of those calls, which are split.
void lane_arrays_expand_copies(Value function);
// If all its subscripts are constants, makes it a variable that the optimiser will break up.
// Returns whether it has, and adds the bytes that are used.
// Spoils: the array, and the calls that take and free its memory.
bool lane_array_make_fixed(Value array, int64_t *bytes);
// Whether it lies among those of a warp, in scratch or shared memory.
bool lane_array_has_neighbours(Value array);
// Makes its elements alternate with those of its neighbours, and returns whether it could.
// Needs: one of lane_arrays_in.
// Spoils: the addresses of its accesses.
bool lane_array_interleave(Value array);
// Spoils: the marks of the whole module.
void lane_arrays_unmark(void);

#endif
