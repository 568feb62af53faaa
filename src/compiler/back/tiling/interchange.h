// Takes a vector loop out of the sequential loop around it.
#ifndef ACCORD_BACK_TILING_INTERCHANGE_H
#define ACCORD_BACK_TILING_INTERCHANGE_H

#include "middle/kernels/kernel.h"

// Returns the condition under which the copy is still right, which can be worked out before its
// outermost loop. Null if nothing has changed. It is not meant to run as it is, but to be tiled.
// Needs: a copy of a kernel whose read-only loads are marked.
// Spoils: its nests but the first, of which one is left.
Value interchange_inner_nests(Kernel *copy);

#endif
