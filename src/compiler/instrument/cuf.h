// Tells the checker of what only CUDA kernels have.
#ifndef ACCORD_INSTRUMENT_CUF_H
#define ACCORD_INSTRUMENT_CUF_H

#include "llvm/ir.h"

// Follows the barriers, fences and shared memory of a function of sim's module.
// Needs: sites_start.
// Spoils: nothing.
void instrument_cuda(Value function);

#endif
