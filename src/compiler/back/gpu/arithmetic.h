// Makes a GPU's arithmetic follow the options, and IEEE 754 where the hardware does not.
#ifndef ACCORD_BACK_GPU_ARITHMETIC_H
#define ACCORD_BACK_GPU_ARITHMETIC_H

#include "llvm/ir.h"

// Says which operations may be fused or approximated.
void arithmetic_follow_options(Value function);
// For optimised code: mends the atomic sums of floats, which a GPU flushes to zero.
void arithmetic_keep_denormals(Value function);
// For sim: fuses what a GPU's code generator would.
void arithmetic_fuse(Value function);

#endif
