// Turns arithmetic on reals of 128 bits, which a GPU lacks, into calls of the device library.
#ifndef ACCORD_BACK_GPU_QUADS_H
#define ACCORD_BACK_GPU_QUADS_H

#include "llvm/ir.h"

// Whether the instruction computes with such reals in a way that the library does not.
bool quads_lack(Value instruction);
// Needs: optimised code, since the optimiser may make such arithmetic.
// Spoils: the instructions that it replaces.
void quads_expand(Value function);

#endif
