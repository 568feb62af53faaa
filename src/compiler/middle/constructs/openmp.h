// Flang computes an address or a descriptor once, even if an OpenMP region uses it too. The region
// then gets that result, which tells nothing of the variable behind it.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_OPENMP_H
#define ACCORD_MIDDLE_CONSTRUCTS_OPENMP_H

#include "llvm/ir.h"

// Makes the regions and tasks that the function starts compute these from the variables. It reads
// the variables of several functions, so those of the last variables_read are forgotten.
void openmp_expose(Value function);

#endif
