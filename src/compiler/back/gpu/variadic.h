// Gives routines with a variable number of arguments a fixed number, in device code.
#ifndef ACCORD_BACK_GPU_VARIADIC_H
#define ACCORD_BACK_GPU_VARIADIC_H

#include "llvm/ir.h"

// For any routine of the current module, or of another file. A variadic one is replaced by a
// function of the same name.
void variadic_fix(Value routine);

#endif
