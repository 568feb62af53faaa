// Tells LLVM which of a kernel's arrays are apart.
#ifndef ACCORD_BACK_LOWERING_ALIAS_SCOPES_H
#define ACCORD_BACK_LOWERING_ALIAS_SCOPES_H

#include "middle/kernels/kernel.h"

// Needs: the kernel's call, and a function that is not yet lowered.
// Spoils: nothing.
void alias_scopes_mark(const Kernel *kernel);

#endif
