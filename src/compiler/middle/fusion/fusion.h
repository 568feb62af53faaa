// Lets neighbouring nests of a kernels construct share launches.
#ifndef ACCORD_MIDDLE_FUSION_FUSION_H
#define ACCORD_MIDDLE_FUSION_FUSION_H

#include "middle/loops/nest.h"

typedef struct Fusion {
  Value question; // stands for the runtime's call
  Value cell;     // holds its answer
  Value *shares;  // list: of the nests that the copy stands for
} Fusion;

// Adds fused copies of nests to the region and to the list.
// Needs: a kernels construct that is scheduled, and not yet split.
// Spoils: any forest of the region. It leaves dead code behind.
Fusion *fusions_add(const Region *region, Nest **nests);
// Has the host ask the runtime, and skip the nests whose work the copy has done.
// Needs: each nest cut out as a kernel, which is still a call.
// Spoils: the fusion.
void fusion_finish(const Region *region, const Fusion *fusion);

#endif
