// The passes that fit device code to a GPU. nvidia and sim both run them, so that a fault in one
// shows on a machine that has no GPU.
#ifndef ACCORD_BACK_GPU_GPU_H
#define ACCORD_BACK_GPU_GPU_H

#include "abi/kernel.h"
#include "back/entry.h"

// Before the optimiser. The kernels are the current module's functions for the entries.
void gpu_prepare(const EntryPoint *entries, Value *kernels);
// After the optimiser. What these passes add calls the device library.
AccordStackNeeds gpu_finish(const EntryPoint *entries, Value *kernels);

#endif
