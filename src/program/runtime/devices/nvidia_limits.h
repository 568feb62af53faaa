// Sizes a GPU's heap and its lanes' stacks for the kernels that need more than the driver gives.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_LIMITS_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_LIMITS_H

#include "runtime/device.h"

// Before the kernel's module is loaded.
void accord_nvidia_size_heap(AccordDevice *device, const AccordKernel *kernel);
// Returns what the kernel's header is to say. `needs` are those of all code that it can reach.
AccordStackRoom accord_nvidia_size_stack(AccordDevice *device, AccordStackNeeds needs,
                                         void *function);

#endif
