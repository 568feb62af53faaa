// Who calls whom in the current module.
#ifndef ACCORD_BACK_CALLS_H
#define ACCORD_BACK_CALLS_H

#include "llvm/ir.h"

// The uses of the function with that symbol; none if the module lacks it.
Value *calls_of(const char *name);
// The roots, and every function with a body that they lead to by direct calls, nearest first.
Value *calls_reach(Value *roots);
Value *calls_reach_from(Value root);
// What a call says of the pointer in a position, counted from 0.
unsigned call_argument_alignment(Value call, unsigned position);

#endif
