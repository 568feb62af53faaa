// Flang computes an address or a descriptor once, even if an OpenMP region uses it too. The region
// then gets that result, which tells nothing of the variable behind it.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_OPENMP_H
#define ACCORD_MIDDLE_CONSTRUCTS_OPENMP_H

#include "llvm/ir.h"

// Makes the regions and tasks that the function starts compute these from the variables.
// Needs: Fortran, with the markers of every function, and before any of them is prepared.
// Spoils: the record that each region gets, and the region's loads from it.
void openmp_expose(Value function);

#endif
