// Turns a region's copies and short-lived allocations into private storage.
#ifndef ACCORD_MIDDLE_KERNELS_STORAGE_H
#define ACCORD_MIDDLE_KERNELS_STORAGE_H

#include "llvm/ir.h"

// Afterwards no `copy_of` is left.
// Needs: SSA form with callees inlined, so that every use of such memory is in sight.
// Spoils: those calls, and the `malloc` and `free` that it replaces. The blocks and edges stay.
void storage_resolve(Value function);

#endif
