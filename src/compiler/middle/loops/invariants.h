// Moves the computation of a value in front of a loop that does not change it.
#ifndef ACCORD_MIDDLE_LOOPS_INVARIANTS_H
#define ACCORD_MIDDLE_LOOPS_INVARIANTS_H

#include "middle/loops/loops.h"

// Whether an instruction touches no memory and cannot fault, whatever its operands are.
bool instruction_can_run_anywhere(Value instruction);
// Neither volatile nor ordered.
bool instruction_is_plain_load(Value instruction);
// Whether a value can be worked out from its function's arguments alone, wherever they are known.
bool value_rests_on_arguments(Value value);
// The same, allowing for integers and pointers that it loads from memory which is marked read-only.
bool value_rests_on_launch(Value value);
// Makes a load read zeroes instead unless the condition holds. Builds at the builder.
void load_guard(Value load, Value condition);

// Computes a value before the loop, if it can be, and otherwise changes nothing. `promised` says
// that its loads do not change in the loop, and that it can be worked out if the loop runs at all.
// Needs: a preheader.
// Spoils: the builder's place.
bool loop_make_invariant(const Loop *loop, Value value, bool promised);

#endif
