// Sizes a GPU's heap and its lanes' stacks for the kernels that need more than the driver gives.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_LIMITS_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_LIMITS_H

#include "runtime/device.h"

// Both need the device's lock, and its context current.

// Needs: a kernel whose module has yet to be loaded, or else the heap may stay as it is.
void accord_nvidia_size_heap(AccordDevice *device, const AccordKernel *kernel);
// Returns what the kernel's header is to say. `needs` are those of all code that it can reach.
AccordStackRoom accord_nvidia_size_stack(AccordDevice *device, AccordStackNeeds needs,
                                         void *function);

#endif
