// Replaces the body of a nest by one that runs a patch of its iterations.
#ifndef ACCORD_BACK_TILING_PATCH_H
#define ACCORD_BACK_TILING_PATCH_H

#include "back/tiling/space.h"

// Where a member is along one axis.
typedef struct Place {
  Value index;   // one that the loop has, even if the member is not real
  Value in_tile; // its distance from the tile's first
  Value is_real; // or else the iteration is another patch's
} Place;

typedef struct Iteration {
  Place *places; // list, by axis
  Value is_real;
  ValueMap *values; // its own, for those of the old body
  ValueMap *cells;  // variables that take such values from one segment to another
} Iteration;

typedef struct Patch {
  const Space *space;
  Iteration *members; // list
  Value end;          // the branch that closes the new body
} Patch;

// Builds a loop whose body is patch_build_step, and leaves the builder after it.
typedef void SweepBuilder(Patch *patch, const Sweep *sweep, const void *context);

// Gives the innermost axis an empty body, and puts the builder there. Nests in the old one
// dissolve.
// Needs: a space with a shape.
// Spoils: the forest's analyses.
void patch_open(Space *space);
// `places` lists, for each axis, those of the members.
// Needs: the builder in that body.
Patch patch_start(const Space *space, Place **places);
// Fills the body. A value that a member has already is not built again.
// Spoils: the old body, which is deleted, and all of the space but its axes. The new one keeps
// values in variables.
void patch_finish(Patch *patch, SweepBuilder *build_sweep, const void *context);
// One step of a sweep for all members.
void patch_build_step(Patch *patch, const Sweep *sweep, Value step);

#endif
