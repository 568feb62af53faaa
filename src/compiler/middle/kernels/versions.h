// Gives a kernel a second version, where its trip counts decide which loop should have the lanes.
#ifndef ACCORD_MIDDLE_KERNELS_VERSIONS_H
#define ACCORD_MIDDLE_KERNELS_VERSIONS_H

#include "middle/kernels/kernel.h"

// Builds, where the builder stands before the kernel's call, the most iterations that the lanes of
// a gang or a worker share out at a time. It is 0 if the gang loop has them, and -1 if only the
// device knows.
Value kernel_build_row_length(const Kernel *kernel);

// It shares the other's call until it gets its own.
Kernel *kernel_copy(const Kernel *kernel);
// Gives a copy that runs in the kernel's place if the condition holds.
// Needs: the kernel's call, before which the condition is known.
// Spoils: the analyses of the region's function.
Kernel *kernel_add_alternative(const Kernel *kernel, Value condition);
// Gives the kernel a parameter at the end for each value of the host's in the list.
// Spoils: its function and its call, which are replaced. Its instructions stay.
void kernel_add_arguments(Kernel *kernel, Value *more);

// Returns the list with the new kernels in it. The host chooses at each launch.
// Needs: kernels whose calls have not become launches.
// Spoils: the analyses of the region's function.
Kernel **kernels_add_flat_versions(Kernel **kernels);

#endif
