// Rewrites a kernel so that its gangs take tiles.
#ifndef ACCORD_BACK_TILING_TILES_H
#define ACCORD_BACK_TILING_TILES_H

#include "back/tiling/space.h"

// Each leaves the copy with one nest, of one loop that gangs and lanes share. It is right only if
// shape_build_test holds. For lanes, `total` is ACCORD_TILE_LANES for each tile, and the result is
// the flags that the kernel now needs.
// Needs: a space with a shape for that kind of device.
// Spoils: the space, and all instructions but the nest's share and counter.
unsigned tiles_for_lanes(Space *space, Value total);
void tiles_for_cpu(Space *space);

#endif
