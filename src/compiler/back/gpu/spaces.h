// Which of a GPU's memories an address lies in, and what follows from that.
#ifndef ACCORD_BACK_GPU_SPACES_H
#define ACCORD_BACK_GPU_SPACES_H

#include "llvm/ir.h"

// NVPTX's numbers.
enum { SPACE_GENERIC = 0, SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_LOCAL = 5 };

// What an address may be an offset from, through any choices.
Value *origins_of(Value address);
// The one space that an address is known to lie in, or else SPACE_GENERIC.
unsigned space_of(Value address);
// Marks the pointers that are proved to lead to global memory, which is cheaper to reach.
// Needs: an optimised kernel, whose one argument is its block of parameters.
// Spoils: the bases of addresses, which become casts that memory_base does not see through.
void spaces_mark_global(Value kernel);
// A GPU has no atomic operations on a lane's stack. Gives such memory ordinary ones.
// Needs: optimised code, in which the fewest addresses are in doubt.
// Spoils: those operations, and their blocks.
void spaces_guard_atomics(Value function);

#endif
