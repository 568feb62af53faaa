// Turns a region's copies and short-lived allocations into private storage.
#ifndef ACCORD_MIDDLE_KERNELS_STORAGE_H
#define ACCORD_MIDDLE_KERNELS_STORAGE_H

#include "llvm/ir.h"

void storage_resolve(Value function);

#endif
