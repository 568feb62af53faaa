// Makes further versions of a kernel, and passes them values of the host's.
#ifndef ACCORD_MIDDLE_KERNELS_VERSIONS_H
#define ACCORD_MIDDLE_KERNELS_VERSIONS_H

#include "middle/kernels/kernel.h"

// It shares the other's call until it gets its own.
Kernel *kernel_copy(const Kernel *kernel);
// Gives a copy that runs in the kernel's place if the condition holds.
// Needs: the kernel's call, before which the condition is known.
// Spoils: the analyses of the region's function.
Kernel *kernel_add_alternative(const Kernel *kernel, Value condition);
// Gives the kernel a parameter at the end for each value of the host's in the list.
// Spoils: its function and its call, which are replaced. Its instructions stay.
void kernel_add_arguments(Kernel *kernel, Value *more);

#endif
