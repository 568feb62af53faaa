// Lets synchronous constructs skip their wait where the host cannot tell.
#ifndef ACCORD_BACK_WAITS_H
#define ACCORD_BACK_WAITS_H

#include "llvm/ir.h"

// For optimised host code.
void waits_defer(Value function);

#endif
