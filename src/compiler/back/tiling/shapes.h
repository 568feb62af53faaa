// Chooses whether a nest is tiled, and the shape of its tiles and patches.
#ifndef ACCORD_BACK_TILING_SHAPES_H
#define ACCORD_BACK_TILING_SHAPES_H

#include "back/tiling/space.h"

typedef enum PatternKind {
  PATTERN_NONE,
  PATTERN_PRODUCT,   // each stream of a sweep is the same along one of two axes
  PATTERN_ROWS,      // each iteration has a stream to itself
  PATTERN_BROADCAST, // all iterations read the same streams
  PATTERN_CROSSING,  // some accesses are contiguous along one axis, and some along another
  PATTERN_ASKED,     // none of these, but there is a tile clause
} PatternKind;

// How a nest rereads its data, or strides through it.
typedef struct Pattern {
  PatternKind kind;
  ptrdiff_t along;  // the axis in which neighbouring lanes differ
  ptrdiff_t across; // a second one, or NO_AXIS
} Pattern;

Pattern pattern_find(const Space *space);
// Whether it strides along the one axis, and is contiguous along the other.
bool walk_crosses(const Walk *walk, Pattern pattern);

// These give the space a shape. The first fails if the streams are too many for shared memory.
bool shape_for_lanes(Space *space, Pattern pattern);
void shape_for_cpu(Space *space, Pattern pattern);

// These build from the kernel's arguments: how many tiles there are, and whether the tiled version
// is right and likely to be faster. `has_accumulators` says that only it keeps them in registers.
// Needs: a shape, for the second one for lanes.
Value shape_count_tiles(const Space *space);
Value shape_build_test(const Space *space, Pattern pattern, bool has_accumulators);

#endif
