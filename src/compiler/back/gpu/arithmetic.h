// Makes a GPU's arithmetic follow the options, and IEEE 754 where the hardware does not.
#ifndef ACCORD_BACK_GPU_ARITHMETIC_H
#define ACCORD_BACK_GPU_ARITHMETIC_H

#include "llvm/ir.h"

// Says which operations may be fused or approximated.
// Needs: code that the optimiser has yet to see.
// Spoils: without fused arithmetic, each llvm.fmuladd.
void arithmetic_follow_options(Value function);
// For sim: fuses what a GPU's code generator would.
// Needs: the flags that arithmetic_follow_options sets.
// Spoils: the sums that it fuses.
void arithmetic_fuse(Value function);
// Mends the atomic sums of floats, which a GPU flushes to zero.
// Needs: optimised code, in which a constant addend shows.
// Spoils: the blocks of those sums, which are split.
void arithmetic_keep_denormals(Value function);

#endif
