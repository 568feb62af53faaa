// Gives a kernel a second version, where its trip counts decide which loop should have the lanes.
#ifndef ACCORD_MIDDLE_KERNELS_FLAT_H
#define ACCORD_MIDDLE_KERNELS_FLAT_H

#include "middle/kernels/kernel.h"

// Builds, where the builder stands before the kernel's call, the most iterations that the lanes of
// a gang or a worker share out at a time. It is 0 if the gang loop has them, and -1 if only the
// device knows.
Value kernel_build_row_length(const Kernel *kernel);

// Returns the list with the new kernels in it. The host chooses at each launch.
// Needs: kernels whose calls have not become launches.
// Spoils: the analyses of the region's function.
Kernel **kernels_add_flat_versions(Kernel **kernels);

#endif
