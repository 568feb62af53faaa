// Undoes what the front ends do that hides which variable an access belongs to.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PREPARE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PREPARE_H

#include "middle/constructs/construct.h"

// For every function, since device code may call any of them.
void prepare_early(Value function);
// Afterwards every use of a variable starts from its own address, within the construct that holds
// the use. Reads the function's variables, and returns its constructs.
Construct **prepare_function(Value function);
// The extents of arrays are kept alive until this is called.
void prepare_release_extents(Value function);
// Turns constant addresses into instructions, so that each use of a global is a plain operand.
void prepare_constants(Block *blocks);

#endif
