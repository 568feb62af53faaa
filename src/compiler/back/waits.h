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
// Whether it is a call that nothing can follow. It may be null.
bool waits_must_be_a_jump(Value call);
// Whether it calls what may turn out to be vigilant; see abi/deferral.h.
bool waits_may_enter(Set *launchers, Value instruction);
// Whether it is such a call, and likely enough to launch that a path should start after it.
bool waits_may_return_from(Set *launchers, Value instruction);

// ---- waits_heirs.c. These spoil the builder's place. ----

typedef struct Inheritance {
  Value self;        // the function if it is the heir, and otherwise null
  Value hidden_flag; // that it must put back
} Inheritance;

// Marks the function vigilant, and builds what comes before all else in it.
Inheritance waits_build_entry(Value function);
// Builds what comes after all else.
void waits_build_exits(Value function, Inheritance inheritance);
// Builds at the builder, which must stand just before the call.
void waits_name_heir(Value function);
// Spoils: the function's analyses.
void waits_skip_unless_allowed(Value call);

#endif
