// Values that stay the same for a whole launch, and that a kernel can compute before all else.
#ifndef ACCORD_BACK_GPU_LAUNCH_VALUES_H
#define ACCORD_BACK_GPU_LAUNCH_VALUES_H

#include "llvm/ir.h"

// Needs: a kernel whose read-only loads are marked, with the notes of pointees.h.
bool is_launch_value(Value value);
// Computes one anew at the builder, which may stand anywhere in the kernel.
Value launch_value_build(Value value);

#endif
