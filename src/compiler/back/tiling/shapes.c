// Gives tiles and patches their sizes, and says at which trip counts they pay.
//
// All sizes for lanes are powers of two. They were chosen by measurement on an H100.
#include "back/tiling/shapes.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/tiling/stages.h"
#include "middle/callees.h"

#include <assert.h>
#include <sys/param.h>

enum {
  // A sweep with more instructions, or more bytes of running values, gets a smaller patch.
  LARGEST_LIGHT_SWEEP = 64,
  MOST_RUNNING_BYTES = 16,

  PRODUCT_LANES = 16,
  PRODUCT_MEMBERS = 4,
  DEEPEST_PRODUCT = 32,
  DEEPEST_STAGE = ACCORD_TILE_LANES,
  SHALLOWEST_STAGE = 4,
  // Each lane holds its share of the next stage in registers.
  MOST_STAGED_BYTES = 20 << 10,

  // Where accesses stride, a warp of 8 by 4 lanes still uses whole sectors of memory.
  CROSSING_LANES = 8,
  CHOSEN_EXTENT = ACCORD_WARP,
  LONGEST_CROSSING = 64,
  SHORTEST_ROW = 64, // where nothing crosses
  // A lane needs several loads in flight, and may have so many instructions for them.
  FEWEST_MEMBERS = 4,
  MOST_MEMBERS = 16,
  LARGEST_PATCH = 400,

  // With fewer tiles, the idle multiprocessors cost more than the tiles gain.
  FEWEST_PRODUCT_TILES = 40,
  FEWEST_FOR_POOR_PRODUCT = 12,
  LONG_SWEEP = 1024, // the first version then waits for memory in each step
  FEWEST_TILES = 128,
  FEWEST_FOR_SECOND_LAUNCH = 4096, // where a tile is little work; see tiling.c
  // With more, rows that lie side by side keep the memory busy as they are.
  MOST_TILES_OF_NEIGHBOURING_ROWS = 1024,

  // Two of a processor's vectors of doubles, four times: half of its registers.
  CPU_MEMBERS_ALONG = 8,
  CPU_MEMBERS_ACROSS = 4,
  CPU_EXTENT = 64,
  CPU_LONGEST_EXTENT = 512, // a larger tile would fit no cache
  // Where nothing strides, shorter rows would only defeat the prefetcher.
  CPU_SHORTEST_ROW = 512,
};

static void start_shape(Space *space, Pattern pattern) {
  assert(!space->order && pattern.kind != PATTERN_NONE);
  arrput(space->order, pattern.along);
  if (pattern.across != NO_AXIS)
    arrput(space->order, pattern.across);
  for (ptrdiff_t i = arrlen(space->axes) - 1; i >= 0; i--) {
    space->axes[i].lanes = space->axes[i].members = space->axes[i].run = 1;
    if (i != pattern.along && i != pattern.across)
      arrput(space->order, i);
  }
}

static bool is_light(const Sweep *sweep) {
  Value *instructions = ir_instructions_of(sweep->loop->blocks);
  int64_t running_bytes = 0;
  FOR_EACH (instruction, instructions) {
    if (ir_is(instruction, LLVMFDiv) ||
        (ir_is(instruction, LLVMCall) && !call_has(instruction, CALLEE_LIGHT)))
      return false;
    if (ir_is(instruction, LLVMPHI) && ir_block_of(instruction) == sweep->loop->header &&
        instruction != sweep->loop->counter)
      running_bytes += ir_size_of(LLVMTypeOf(instruction));
  }
  return arrlen(instructions) <= LARGEST_LIGHT_SWEEP && running_bytes <= MOST_RUNNING_BYTES;
}

static int64_t members_for_sweeps(const Space *space, int64_t if_light) {
  FOR_EACH (sweep, space->sweeps)
    if (!is_light(&sweep))
      return if_light / 2;
  return if_light;
}

// ---- For lanes, with sweeps ----

static bool stage(const Space *space, Sweep *sweep, int64_t deepest) {
  Staging *staging = &sweep->staging;
  staging->counter = sweep->loop->counter;
  FOR_EACH (walk, sweep->walks)
    if (walk.is_stream)
      arrput(staging->walks, walk);
  int64_t trips;
  if (!ir_constant_of(sweep->trips, &trips))
    trips = deepest;
  for (staging->depth = deepest; staging->depth >= SHALLOWEST_STAGE; staging->depth /= 2)
    if (staging->depth <= trips && stages_bytes(space, staging) <= MOST_STAGED_BYTES)
      return true;
  return false;
}

static bool stage_all(Space *space, int64_t deepest) {
  for (ptrdiff_t i = 0; i < arrlen(space->sweeps); i++)
    if (!stage(space, &space->sweeps[i], deepest))
      return false;
  return true;
}

// Neighbouring members are read from shared memory at once.
static void shape_side_of_product(const Space *space, Axis *axis) {
  axis->lanes = PRODUCT_LANES;
  axis->members = axis->run = members_for_sweeps(space, PRODUCT_MEMBERS);
  FOR_EACH (sweep, space->sweeps)
    FOR_EACH (walk, sweep.walks)
      if (walk.is_stream)
        axis->run =
            MIN(axis->run, ACCORD_WIDEST_ACCESS_BYTES / ir_size_of(LLVMTypeOf(walk.access)));
}

// ---- For lanes, without ----

static int64_t power_of_two_near(int64_t wanted, int64_t least, int64_t most) {
  int64_t power = least;
  while (power < wanted && power < most)
    power *= 2;
  return power;
}

static int64_t most_members(const Space *space) {
  int64_t members = MOST_MEMBERS;
  while (members > 1 && members * space_body_size(space) > LARGEST_PATCH)
    members /= 2;
  return space_innermost(space)->children ? 1 : members;
}

// The sizes that were asked for, as far as a gang has room for them and is kept busy by them. Each
// extent is left in `members`.
static void choose_extents(Space *space, Pattern pattern) {
  int64_t most = ACCORD_TILE_LANES * most_members(space), volume = 1;
  FOR_EACH (number, space->order) {
    Axis *axis = &space->axes[number];
    int64_t least = number == pattern.along ? SHORTEST_ROW : 1;
    axis->members = power_of_two_near(axis->asked, least, MIN(most / volume, ACCORD_TILE_LANES));
    volume *= axis->members;
  }
  for (; volume < MIN(most, (int64_t)ACCORD_TILE_LANES * FEWEST_MEMBERS); volume *= 2)
    space->axes[pattern.across].members *= 2;
}

// A lane that takes neighbouring rows of a stencil finds most of their values in its registers.
static void shape_as_asked(Space *space, Pattern pattern) {
  choose_extents(space, pattern);
  int64_t left = ACCORD_TILE_LANES;
  FOR_EACH (number, space->order) {
    Axis *axis = &space->axes[number];
    axis->lanes = MIN(axis->members, left);
    axis->members = axis->run = axis->members / axis->lanes;
    left /= axis->lanes;
  }
  assert(left == 1);
}

// Returns whether there was room for all that cross.
static bool stage_crossings(Space *space, Pattern pattern) {
  const Axis *across = &space->axes[pattern.across];
  Staging *staging = &space->staging;
  *staging = (Staging){.counter = across->counter, .depth = axis_extent(across)};
  bool has_all = true;
  FOR_EACH (walk, space->walks) {
    if (!walk_crosses(&walk, pattern))
      continue;
    arrput(staging->walks, walk);
    if (!walk.is_stream || stages_bytes(space, staging) > MOST_STAGED_BYTES) {
      arrsetlen(staging->walks, arrlen(staging->walks) - 1);
      has_all = false;
    }
  }
  return has_all;
}

static void shape_crossing(Space *space, Pattern pattern, int64_t longest) {
  Axis *along = &space->axes[pattern.along], *across = &space->axes[pattern.across];
  along->lanes = across->lanes = 1;
  along->members = power_of_two_near(along->asked, CHOSEN_EXTENT, longest);
  across->members = power_of_two_near(across->asked, CHOSEN_EXTENT, longest);
  bool is_staged = stage_crossings(space, pattern);
  if (longest > CHOSEN_EXTENT && (!is_staged || most_members(space) < MOST_MEMBERS)) {
    shape_crossing(space, pattern, CHOSEN_EXTENT);
    return;
  }
  along->lanes = is_staged ? ACCORD_WARP : CROSSING_LANES;
  across->lanes = ACCORD_TILE_LANES / along->lanes;
  along->members /= along->lanes;
  across->members /= across->lanes;
}

bool shape_for_lanes(Space *space, Pattern pattern) {
  start_shape(space, pattern);
  switch (pattern.kind) {
  case PATTERN_PRODUCT:
    shape_side_of_product(space, &space->axes[pattern.along]);
    shape_side_of_product(space, &space->axes[pattern.across]);
    return stage_all(space, DEEPEST_PRODUCT);
  case PATTERN_ROWS: // one warp computes, and all fetch
    space->axes[pattern.along].lanes = ACCORD_WARP;
    return stage_all(space, DEEPEST_STAGE);
  case PATTERN_BROADCAST:
    space->axes[pattern.along].lanes = ACCORD_TILE_LANES;
    return stage_all(space, DEEPEST_STAGE);
  case PATTERN_CROSSING:
    shape_crossing(space, pattern, LONGEST_CROSSING);
    return true;
  default:
    shape_as_asked(space, pattern);
    return true;
  }
}

// ---- For a processor ----

static void shape_block(Space *space, Pattern pattern) {
  FOR_EACH (axis, space->axes) {
    bool is_main = axis_index == pattern.along || axis_index == pattern.across;
    int64_t extent = MIN(MAX(axis.asked, 1), CPU_LONGEST_EXTENT);
    if (!axis.asked && is_main)
      extent = CHOSEN_EXTENT;
    if (axis_index == pattern.along && pattern.kind == PATTERN_ASKED)
      extent = roundup(CPU_SHORTEST_ROW, extent);
    space->axes[axis_index].lanes = extent;
  }
}

void shape_for_cpu(Space *space, Pattern pattern) {
  start_shape(space, pattern);
  Axis *along = &space->axes[pattern.along];
  if (pattern.kind == PATTERN_CROSSING || pattern.kind == PATTERN_ASKED) {
    shape_block(space, pattern);
    return;
  }
  along->members = members_for_sweeps(space, CPU_MEMBERS_ALONG);
  if (pattern.kind != PATTERN_PRODUCT)
    return;
  Axis *across = &space->axes[pattern.across];
  across->members = members_for_sweeps(space, CPU_MEMBERS_ACROSS);
  across->lanes = CPU_EXTENT / across->members;
  along->lanes = CPU_EXTENT / along->members;
}

// ---- At launch ----

Value shape_count_tiles(const Space *space) {
  Value tiles = ir_int64(1);
  FOR_EACH (axis, space->axes)
    tiles = ir_multiply(tiles, axis_count_tiles(&axis));
  return tiles;
}

static Value build_at_least(Value number, int64_t least) {
  return ir_compare(LLVMIntSGE, number, ir_int64(least));
}

static bool are_streams_contiguous(const Space *space, Pattern pattern) {
  FOR_EACH (sweep, space->sweeps)
    FOR_EACH (walk, sweep.staging.walks)
      if (walk.varies & ~walk.contiguous & 1U << pattern.along)
        return false;
  return true;
}

static Value build_product_pays(const Space *space, bool is_poor) {
  Value is_beaten_soon =
      ir_or(ir_bool(is_poor), build_at_least(space->sweeps[0].trips, LONG_SWEEP));
  return ir_compare(
      LLVMIntSGE, shape_count_tiles(space),
      ir_select(is_beaten_soon, ir_int64(FEWEST_FOR_POOR_PRODUCT), ir_int64(FEWEST_PRODUCT_TILES)));
}

// The first version is poor if it strides, leaves lanes idle, or stores in each step.
static Value build_pays(const Space *space, Pattern pattern, bool has_accumulators) {
  Value tiles = shape_count_tiles(space);
  bool is_poor =
      has_accumulators || !are_streams_contiguous(space, pattern) || arrlen(space->copy->nests) > 1;
  switch (pattern.kind) {
  case PATTERN_PRODUCT:
    return build_product_pays(space, is_poor);
  case PATTERN_ROWS:
    return ir_or(ir_bool(is_poor),
                 ir_compare(LLVMIntSLE, tiles, ir_int64(MOST_TILES_OF_NEIGHBOURING_ROWS)));
  case PATTERN_BROADCAST:
    return ir_bool(true);
  default:
    return build_at_least(tiles, space_is_sized_by_arguments(space) ? FEWEST_TILES
                                                                    : FEWEST_FOR_SECOND_LAUNCH);
  }
}

// The last tile and the last stage are moved back to end with their loops, so there must be room.
Value shape_build_test(const Space *space, Pattern pattern, bool has_accumulators) {
  Value test = ir_and(space->condition, build_pays(space, pattern, has_accumulators));
  FOR_EACH (axis, space->axes)
    test = ir_and(test, build_at_least(axis.trips, axis_extent(&axis)));
  FOR_EACH (sweep, space->sweeps)
    test = ir_and(test, build_at_least(sweep.trips, sweep.staging.depth));
  return test;
}
