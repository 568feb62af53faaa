// The passes that fit device code to a GPU. nvidia and sim both run them, so that a fault in one
// shows on a machine that has no GPU.
#ifndef ACCORD_BACK_GPU_GPU_H
#define ACCORD_BACK_GPU_GPU_H

#include "abi/kernel.h"
#include "back/entry.h"

// In both, the kernels are the current module's functions for the entries, in their order.

// Makes kernels whose parameters are too large read them through their headers.
// Needs: code that the optimiser has yet to see.
// Spoils: nothing. It adds to the kernels' flags.
void gpu_prepare(const EntryPoint *entries, Value *kernels);
// What these passes add calls the device library, which must then be linked again.
// Needs: optimised code. Later passes may inline the library, but must not undo these.
// Spoils: blocks, and the allocas that move to the arena. It adds to the kernels' flags.
AccordStackNeeds gpu_finish(const EntryPoint *entries, Value *kernels);

#endif
