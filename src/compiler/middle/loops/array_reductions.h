// Fortran's `maxval` and `minval` of reals, as loops whose reductions can be recognised.
#ifndef ACCORD_MIDDLE_LOOPS_ARRAY_REDUCTIONS_H
#define ACCORD_MIDDLE_LOOPS_ARRAY_REDUCTIONS_H

#include "llvm/ir.h"

// Says whether it has changed the function.
// Needs: SSA form.
// Spoils: any forest. If it has changed, the function needs simplifying.
bool array_reductions_expand(Value function);

#endif
