// Lets synchronous constructs skip their wait where the host cannot tell.
#ifndef ACCORD_BACK_WAITS_H
#define ACCORD_BACK_WAITS_H

#include "llvm/ir.h"

// ---- waits.c ----

// Works on the whole module. `kernels` are the functions that run as device code.
// Needs: optimised host code, and no pass after this one that could move an access.
// Spoils: the functions' analyses. It only adds code, and branches around that.
void waits_defer(Value *kernels);

// ---- waits_accesses.c ----

// Asks the runtime before each of the instructions that touches memory which a kernel may reach,
// and gives the calls that do so.
// Needs: the instructions in the order in which they run within each block.
// Spoils: the builder's place.
Value *waits_ask_before_accesses(Value function, Value *instructions);

// ---- waits_calls.c ----

// The functions of the module that launch, or call what may.
Set *waits_find_launchers(Value *kernels);
// Whether it launches a kernel, or a routine of the Fortran cublas module.
bool waits_is_launch(Value instruction);
// Whether it calls what may turn out to be vigilant; see abi/deferral.h.
bool waits_may_enter(Set *launchers, Value instruction);
// Whether it is such a call, and worth being ready for a wait to come back from.
bool waits_may_return_from(Set *launchers, Value instruction);

#endif
