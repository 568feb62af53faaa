// Lowers folds and contributions to calls of the device library.
#ifndef ACCORD_BACK_LOWERING_REDUCTIONS_H
#define ACCORD_BACK_LOWERING_REDUCTIONS_H

#include "back/lowering/lowering.h"

// Makes each fill and fold_memory loops over its elements, with a fold or contribution for each.
// Needs: tokens that are numbers of nests, or NO_LOOP.
// Spoils: the scopes.
void reductions_expand_arrays(Value function);
// Needs: array reductions expanded; for lanes, the guards in place and storage placed.
// Spoils: every fold and contribution.
void reductions_lower(Lowering *lowering);

// How many parts each gang will leave in scratch.
// Needs: contributions not yet lowered.
int64_t reductions_count_parts(Value function);
// The scratch that so many parts of every gang take.
Value build_bytes_of_parts(int64_t parts);
// Combines a value across the lanes of `outside`, each `inside` scope giving one part.
// Needs: a place that all those lanes reach together.
Value build_combination(Lowering *lowering, Value code, Value part, Scope outside, Scope inside);
// Gives all lanes of the scope the value that its first lane has.
// Needs: a place that all those lanes reach together.
Value build_broadcast(Lowering *lowering, Value value, Scope scope);

#endif
