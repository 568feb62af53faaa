// Marks the loads that nothing in a kernel can overwrite.
#ifndef ACCORD_BACK_LOWERING_READ_ONLY_H
#define ACCORD_BACK_LOWERING_READ_ONLY_H

#include "middle/kernels/kernel.h"

// The region's captures, as the arguments of the kernel's function, or of a copy, hold them.
// Needs: the kernel's call.
Region read_only_view(const Kernel *kernel, Value function);
// `function` is a copy of the kernel's.
// Needs: the kernel's call, and a copy that is not yet lowered.
// Spoils: nothing.
void read_only_mark(const Kernel *kernel, Value function);

#endif
