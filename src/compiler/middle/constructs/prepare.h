// Undoes what the front ends do that hides which variable an access belongs to.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PREPARE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PREPARE_H

#include "middle/constructs/construct.h"

// Mends what would keep any function from running well on a device, since device code may call any
// of them, and makes Fortran's OpenMP regions and optional arrays start from their variables.
// Needs: every function's markers.
// Spoils: the code of the OpenMP regions that the function starts, besides its own.
void prepare_early(Value function);
// Afterwards every use of a variable starts from its own address, within the construct that holds
// the use. The user's variables stay in memory, and can be asked about from now on. Returns the
// constructs, each after its parent.
// Needs: prepare_early for every function.
// Spoils: all values and blocks of the function that were in hand.
Construct **prepare_function(Value function);
// Lets the extents of arrays die, and drops the function's variables, before code leaves it.
// Needs: prepare_function; all its regions captured, and none outlined.
// Spoils: every question about its locals; see variables.h.
void prepare_finish(Value function);
// Turns constant addresses into instructions, so that each use of a global is a plain operand.
// Needs: at least one block.
// Spoils: the constant expressions on those globals, throughout the function.
void prepare_constants(Block *blocks);

#endif
