// Gives routines with a variable number of arguments a fixed number, in device code.
#ifndef ACCORD_BACK_GPU_VARIADIC_H
#define ACCORD_BACK_GPU_VARIADIC_H

#include "llvm/ir.h"

// For any routine of the current module, or of another file. A variadic one is replaced by a
// function of the same name.
// Needs: callers whose exceptions are removed, so that none is an invoke.
// Spoils: such a routine, and its calls.
void variadic_fix(Value routine);

#endif
