// Tells from a nest's accesses what tiles could gain. Nothing here bears on results.
#include "back/tiling/shapes.h"

#include "abi/machine.h"

enum {
  // In instructions. A larger body is bound by its arithmetic, and costs too much to copy.
  LARGEST_BODY = 400,
  // Accesses that stride are worth tiles if there is one among so many.
  ACCESSES_PER_CROSSING = 4,
  // No shape suits a loop with fewer iterations.
  SHORTEST_AXIS = ACCORD_WARP,
  SHORTEST_SWEEP = 16,
};

static bool has(Directions directions, ptrdiff_t axis) {
  return directions & 1U << axis;
}

static bool is_shorter(Value trips, int64_t least) {
  int64_t constant;
  return ir_constant_of(trips, &constant) && constant < least;
}

static Walk *streams_of(const Space *space) {
  Walk *streams = NULL;
  FOR_EACH (sweep, space->sweeps)
    FOR_EACH (walk, sweep.walks)
      if (walk.is_stream)
        arrput(streams, walk);
  return streams;
}

// A store that strides costs more than a load, which the cache may serve. Of equals, the inner.
static ptrdiff_t choose_along(const Space *space) {
  ptrdiff_t best = 0;
  int best_score = 0;
  for (ptrdiff_t axis = 0; axis < arrlen(space->axes); axis++) {
    int score = 0;
    FOR_EACH (walk, space->walks)
      score += has(walk.contiguous, axis) * (1 + !!ir_is(walk.access, LLVMStore));
    if (score >= best_score) {
      best = axis;
      best_score = score;
    }
  }
  return best;
}

// ---- With sweeps ----

static bool is_product(const Space *space, ptrdiff_t along, ptrdiff_t across) {
  bool has_rows = false, has_columns = false;
  FOR_EACH_OF (stream, streams_of(space)) {
    if (has(stream.varies, along) && has(stream.varies, across))
      return false;
    has_rows |= has(stream.varies, across);
    has_columns |= has(stream.varies, along);
  }
  return has_rows && has_columns;
}

static PatternKind pattern_along_one_axis(const Space *space, ptrdiff_t along) {
  FOR_EACH (sweep, space->sweeps)
    if (sweep.was_shared)
      return PATTERN_NONE; // its lanes read their rows together already
  FOR_EACH_OF (stream, streams_of(space))
    if (has(stream.varies, along) &&
        (stream.contiguous & IN_SWEEP || has(stream.contiguous, along)))
      return PATTERN_ROWS;
  FOR_EACH_OF (stream, streams_of(space))
    if (has(stream.varies, along))
      return PATTERN_NONE;
  return streams_of(space) ? PATTERN_BROADCAST : PATTERN_NONE;
}

static bool are_all_loops_long_sweeps(const Space *space) {
  FOR_EACH (sweep, space->sweeps)
    if (is_shorter(sweep.trips, SHORTEST_SWEEP))
      return false;
  return arrlen(space->sweeps) == arrlen(space_innermost(space)->children);
}

static Pattern pattern_of_sweeps(const Space *space, ptrdiff_t along) {
  for (ptrdiff_t across = arrlen(space->axes) - 1; across >= 0; across--)
    if (across != along && !is_shorter(space->axes[across].trips, SHORTEST_AXIS) &&
        is_product(space, along, across))
      return (Pattern){PATTERN_PRODUCT, along, across};
  return (Pattern){pattern_along_one_axis(space, along), along, NO_AXIS};
}

// ---- Without ----

bool walk_crosses(const Walk *walk, Pattern pattern) {
  return has(walk->contiguous, pattern.across) && has(walk->varies, pattern.along) &&
         !has(walk->contiguous, pattern.along);
}

static bool has_crossings(const Space *space, Pattern pattern) {
  ptrdiff_t crossings = 0;
  FOR_EACH (walk, space->walks)
    crossings += walk_crosses(&walk, pattern);
  return crossings && crossings * ACCESSES_PER_CROSSING >= arrlen(space->walks) &&
         !space_innermost(space)->children && space_body_size(space) <= LARGEST_BODY;
}

static Pattern pattern_of_walks(const Space *space, ptrdiff_t along) {
  Pattern pattern = {PATTERN_NONE, along, NO_AXIS};
  FOR_EACH (axis, space->axes) {
    if (axis_index == along || is_shorter(axis.trips, SHORTEST_AXIS))
      continue;
    Pattern crossing = {PATTERN_CROSSING, along, axis_index};
    if (has_crossings(space, crossing))
      return crossing;
    if (space->tile && space_is_sized_by_arguments(space)) // or else it would cost a second launch
      pattern = (Pattern){PATTERN_ASKED, along, axis_index};
  }
  return pattern;
}

Pattern pattern_find(const Space *space) {
  ptrdiff_t along = choose_along(space);
  Pattern pattern = {PATTERN_NONE};
  if (is_shorter(space->axes[along].trips, SHORTEST_AXIS))
    return pattern;
  if (space->sweeps && are_all_loops_long_sweeps(space) && space_body_size(space) <= LARGEST_BODY)
    pattern = pattern_of_sweeps(space, along);
  if (pattern.kind != PATTERN_NONE || arrlen(space->copy->nests) > space->nest_count)
    return pattern;
  return pattern_of_walks(space, along);
}
