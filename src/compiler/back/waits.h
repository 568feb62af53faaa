// Lets synchronous constructs skip their wait where the host cannot tell.
#ifndef ACCORD_BACK_WAITS_H
#define ACCORD_BACK_WAITS_H

#include "llvm/ir.h"

// Needs: optimised host code, and no pass after this one that could move an access.
// Spoils: nothing. It only adds calls.
void waits_defer(Value function);

#endif
