// Gives kernels second versions that reuse their data.
#ifndef ACCORD_BACK_TILING_TILING_H
#define ACCORD_BACK_TILING_TILING_H

#include "middle/kernels/kernel.h"

// Returns the kernels with those versions among them. The host calls one or the other.
// Needs: kernels as region_split leaves them, in a region whose host code is finished.
// Spoils: the blocks around their calls.
Kernel **tiling_add_versions(Kernel **kernels);

#endif
