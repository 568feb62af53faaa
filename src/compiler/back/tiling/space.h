// A kernel seen as a box of independent iterations, which can be cut into tiles.
//
// An axis is one of the parallel loops. A sweep is a loop in their body that every iteration runs,
// and equally often. A gang takes a tile of the box, and each of its lanes a patch of the tile. The
// iterations of a patch are its members, and they go through each sweep together.
#ifndef ACCORD_BACK_TILING_SPACE_H
#define ACCORD_BACK_TILING_SPACE_H

#include "back/lowering/lowering.h"

// A set of loops: bit n for axis n, and one more for the sweep that the code stands in.
typedef unsigned Directions;
enum { MOST_AXES = 8, IN_SWEEP = 1 << MOST_AXES, NO_AXIS = -1 };

typedef struct Axis {
  Loop *loop;
  Value counter, trips;
  int64_t asked; // by a tile clause; 0 if it leaves the choice

  // Filled in with a shape. Along this axis, a tile has `lanes` patches of `members` iterations, of
  // which `run` at a time are neighbours.
  int64_t lanes, members, run;
} Axis;

// A load or store in the body.
typedef struct Walk {
  Value access;
  Directions varies;     // all, if its address is not free
  Directions contiguous; // in which it steps to its neighbour
  // It is sure to load a number from a free address: in each step of a sweep, or else before any
  // store of its iteration could change that number.
  bool is_stream;
} Walk;

// The streams that go through shared memory, for so many values of one counter at a time.
typedef struct Staging {
  Walk *walks; // list
  Value counter;
  int64_t depth;
} Staging;

typedef struct Sweep {
  Loop *loop;
  Value trips;
  Walk *walks;     // list
  bool was_shared; // among lanes, as a reduction
  Staging staging; // filled in with a shape for lanes
} Sweep;

typedef struct Space {
  const Kernel *kernel;
  Lowering *copy; // of that kernel itself
  Forest *forest;
  Axis *axes;            // list, outermost first
  Sweep *sweeps;         // list, in the order in which they run
  Walk *walks;           // list: those outside the sweeps
  ptrdiff_t nest_count;  // of the kernel's nests, those that the axes come from
  Value condition;       // under which the iterations are independent
  const Directive *tile; // that has a tile clause for some of the axes
  struct Variation *variations;
  Set *sure_blocks;

  // Filled in with a shape.
  ptrdiff_t *order; // list: the axes, first that in which neighbouring lanes differ
  Staging staging;  // for lanes, if there are no sweeps
} Space;

// ---- space.c ----

// Returns null, or else why the kernel has no such box.
// Needs: a copy of a kernel, whose read-only loads are marked.
// Spoils: nothing, though the sweeps become canonical and dead code is left.
const char *space_find(Space *space, const Kernel *copy);
// Makes the body of each nest start with no phi, and end at a block that does nothing but count.
// Spoils: the function's analyses.
void space_isolate_bodies(const Kernel *copy);
// Whether it writes to memory outside its first nest. `counts_reads` adds those not marked
// read-only.
bool space_acts_outside(const Kernel *kernel, bool counts_reads);
bool loop_has_recurrences(const Loop *canonical);
// Whether the host knows the trip counts of the axes.
bool space_is_sized_by_arguments(const Space *space);
Loop *space_innermost(const Space *space);
Block space_first_in_body(const Loop *loop);
ptrdiff_t space_body_size(const Space *space); // in instructions
int64_t axis_extent(const Axis *axis);         // of a tile
// These build how many pieces a loop is cut into, and how many tiles there are along an axis.
Value build_count_pieces(Value trips, int64_t length);
Value axis_count_tiles(const Axis *axis);

// ---- walks.c ----

// Those of a sweep, or of the innermost axis without its sweeps. Says only where they are
// contiguous.
// Needs: loops that have been counted, and still have their inductions.
Walk *walks_find(const Space *space, const Loop *loop);
// Says the rest.
// Needs: the free values.
void walks_follow(const Space *space, Walk *walks);

// ---- free_values.c ----
//
// A value is free if any lane can work it out for any iteration, at any time.

// Needs: the axes, and sweeps that are canonical.
void free_values_find(Space *space);
bool value_is_free(const Space *space, Value value);
// Needs: a free value.
Directions value_varies(const Space *space, Value value);
// Whether every iteration runs it, and in every step if it is in a sweep.
bool instruction_always_runs(const Space *space, Value instruction);
// Builds a free value from the counters in the map, to which it adds what it builds.
Value value_build_with(const Space *space, ValueMap **values, Value value);
// A copy at the builder that keeps the source line of the original.
Value instruction_copy(Value instruction);

#endif
