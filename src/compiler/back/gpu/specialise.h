// The passes that fit a kernel to the values of a run, once all its routines are in sight.
#ifndef ACCORD_BACK_GPU_SPECIALISE_H
#define ACCORD_BACK_GPU_SPECIALISE_H

#include "back/entry.h"

// The kernels are the current module's functions for the entries, in their order.
// Needs: the device library's reductions linked, and code that the optimiser has yet to see.
// Spoils: the values and blocks of every function, and the marks of lanes' arrays.
void specialise_kernels(const EntryPoint *entries, Value *kernels);

#endif
