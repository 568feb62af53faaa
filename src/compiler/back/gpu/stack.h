// Keeps device code within a lane's stack, which a GPU sizes before the launch and does not guard.
#ifndef ACCORD_BACK_GPU_STACK_H
#define ACCORD_BACK_GPU_STACK_H

#include "abi/kernel.h"
#include "back/entry.h"

// Arrays that the stack may have no room for go to the heap when it has none, and recursion stops
// with a message at its end. The kernels are the current module's functions for the entries.
// Needs: optimised code, so that frames are as they will be; the names that device_code_open keeps.
// Spoils: the allocas of those arrays, and every stacksave and stackrestore.
AccordStackNeeds stack_bound(const EntryPoint *entries, Value *kernels);
// Only the second of these, for checked code on sim: the checker knows arrays by their frames.
// Spoils: the entry blocks of recursive routines and of their kernels.
void stack_bound_recursion(const EntryPoint *entries, Value *kernels);
// Whether an alloca is the one of a kernel from which those arrays are taken.
bool stack_is_arena(Value memory);
// Whether an alloca is part of its function's frame.
bool stack_is_fixed(Value memory);
// Moves those to the start of the function, and returns what follows them.
Value stack_gather_frame(Value function);

#endif
