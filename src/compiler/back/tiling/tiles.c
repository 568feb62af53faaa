// Gives each patch of each tile its place among a nest's iterations.
//
// The outermost loop now numbers the patches. Along each axis, tile t owns the indices from
// t * extent up to the next tile's or the loop's end, and its patches part them between them. So
// each iteration is a real member of exactly one patch. What would reach past the end is moved
// back, and its members that then fall before their own indices are not real.
//
// On a GPU the gangs have ACCORD_TILE_LANES lanes and a tile has as many numbers, so the lanes of a
// gang are always in one tile. On a processor the innermost loop remains, and runs through a row.
#include "back/tiling/tiles.h"

#include "abi/kernel.h"
#include "back/lowering/nests.h"
#include "back/tiling/shapes.h"
#include "back/tiling/stages.h"

#include <assert.h>
#include <sys/param.h>

// Takes the lowest digit off a number.
static Value take_digit(Value *number, Value base) {
  Value digit = LLVMBuildURem(ir_builder, *number, base, "");
  *number = ir_divide(*number, base);
  return digit;
}

// The first index that a tile owns, by axis.
static Value *build_corners(const Space *space, Value tile) {
  Value *corners = NULL;
  arrsetlen(corners, arrlen(space->axes));
  assert(corners);
  FOR_EACH (number, space->order) {
    const Axis *axis = &space->axes[number];
    Value digit =
        number == arrlast(space->order) ? tile : take_digit(&tile, axis_count_tiles(axis));
    corners[number] = ir_multiply(digit, ir_int64(axis_extent(axis)));
  }
  return corners;
}

// Where `length` indices start that would start at `first`, if they are moved back into the loop.
static Value build_moved_back(const Axis *axis, Value first, int64_t length) {
  return length == 1 ? first : ir_min(first, ir_subtract(axis->trips, ir_int64(length)));
}

static void build_plain_sweep(Patch *patch, const Sweep *sweep, const void *context) {
  (void)context;
  Value after;
  patch_build_step(patch, sweep, ir_begin_loop(sweep->trips, &after));
  ir_before(after);
}

// The loops between the outermost and the innermost run once.
static void finish_nest(const Space *space, Value total) {
  Nest *nest = &space->copy->nests[0];
  Value counter = space->axes[0].counter;
  for (ptrdiff_t i = 1; i < arrlen(space->axes) - 1; i++)
    loop_set_range(space->axes[i].counter, ir_int64(0), ir_int64(1), ir_int64(1));
  loop_set_range(counter, ir_int64(0), total, ir_int64(1));
  ir_before(nest->share);
  Value share = intrinsic_build(INTRINSIC_SHARE, ir_void, ir_bool(true), total, ir_bool(false));
  ir_erase(nest->share);
  *nest = (Nest){.share = share,
                 .gang_dimension = 1,
                 .outside = SCOPE_GANG,
                 .inside = SCOPE_LANE,
                 .line = nest->line};
  arrput(nest->counters, counter);
  arrput(nest->directives, NULL);
  ir_run_passes(space->copy->function, "mem2reg,dce");
}

// ---- For lanes ----

static Place *place_members(const Axis *axis, Value lane, Value origin, Value corner) {
  Place *places = NULL;
  for (int64_t member = 0; member < axis->members; member++) {
    int64_t offset = member / axis->run * axis->run * axis->lanes + member % axis->run;
    Value in_tile = ir_add(ir_multiply(lane, ir_int64(axis->run)), ir_int64(offset));
    Value index = ir_add(origin, in_tile);
    Value is_real = axis_extent(axis) == 1 ? ir_bool(true) : ir_compare(LLVMIntSGE, index, corner);
    arrput(places, ((Place){index, in_tile, is_real}));
  }
  return places;
}

// Lanes that the shape has no patch for have members that are not real.
static Place **place_lane(const Space *space, Gang *gang, Value tile) {
  Value *corners = build_corners(space, tile), rest = gang->lane;
  Place **places = NULL;
  arrsetlen(places, arrlen(corners));
  FOR_EACH (axis, space->axes)
    arrput(gang->origins, build_moved_back(&axis, corners[axis_index], axis_extent(&axis)));
  assert(places && gang->origins);
  FOR_EACH (number, space->order) {
    const Axis *axis = &space->axes[number];
    places[number] = place_members(axis, take_digit(&rest, ir_int64(axis->lanes)),
                                   gang->origins[number], corners[number]);
  }
  gang->is_active = ir_compare(LLVMIntEQ, rest, ir_int64(0));
  FOR_EACH (place, places[0])
    places[0][place_index].is_real = ir_and(place.is_real, gang->is_active);
  return places;
}

// Null if nothing is staged.
static Value build_shared_memory(const Space *space) {
  int64_t bytes = stages_bytes(space, &space->staging);
  FOR_EACH (sweep, space->sweeps) {
    int64_t own = stages_bytes(space, &sweep.staging);
    bytes = MAX(bytes, own);
  }
  ir_before(space->copy->nests[0].share);
  return bytes ? intrinsic_build(INTRINSIC_STORAGE, ir_pointer, NO_LOOP, ir_int64(bytes)) : NULL;
}

// Its patches overlap their loads as an unrolled loop does, and it wants as many gangs as one.
static bool is_light_reduction(const Space *space) {
  return !space_innermost(space)->children && space->axes[space->order[1]].members > 1 &&
         intrinsics_in(space->copy->function, INTRINSIC_FOLD);
}

unsigned tiles_for_lanes(Space *space, Value total) {
  assert(space->order);
  Gang gang = {.memory = build_shared_memory(space)};
  space->copy->has_lanes = true;
  space->copy->needs.flags |= ACCORD_KERNEL_TILED;
  if (is_light_reduction(space))
    space->copy->needs.flags |= ACCORD_KERNEL_UNROLLED;
  patch_open(space);
  Value tile = space->axes[0].counter;
  gang.lane = take_digit(&tile, ir_int64(ACCORD_TILE_LANES));
  Patch patch = patch_start(space, place_lane(space, &gang, tile));
  if (arrlen(space->staging.walks))
    stages_build_tile(&patch, &gang);
  patch_finish(&patch, gang.memory ? stages_build_sweep : build_plain_sweep, &gang);
  loop_set_range(arrlast(space->axes).counter, ir_int64(0), ir_int64(1), ir_int64(1));
  finish_nest(space, total);
  return space->copy->needs.flags;
}

// ---- For a processor ----

// A patch's first index along each axis, and the end of its row along the innermost.
typedef struct Row {
  Value *firsts, end;
} Row;

static int64_t rows_in_tile(const Space *space) {
  int64_t rows = 1;
  for (ptrdiff_t i = 0; i < arrlen(space->axes) - 1; i++)
    rows *= space->axes[i].lanes;
  return rows;
}

// A row that lies past the end of another loop is empty.
static Row build_row(const Space *space, Value number) {
  Value within = take_digit(&number, ir_int64(rows_in_tile(space)));
  Row row = {build_corners(space, number)};
  const Axis *innermost = &arrlast(space->axes);
  row.end = ir_min(ir_add(arrlast(row.firsts), ir_int64(axis_extent(innermost))), innermost->trips);
  for (ptrdiff_t i = arrlen(space->axes) - 2; i >= 0; i--) {
    const Axis *axis = &space->axes[i];
    Value patch = take_digit(&within, ir_int64(axis->lanes));
    row.firsts[i] = ir_add(row.firsts[i], ir_multiply(patch, ir_int64(axis->members)));
    row.end = ir_select(ir_compare(LLVMIntSLT, row.firsts[i], axis->trips), row.end, ir_int64(0));
  }
  return row;
}

static Place *place_neighbours(const Axis *axis, Value first) {
  Place *places = NULL;
  Value start = build_moved_back(axis, first, axis->members);
  for (int64_t member = 0; member < axis->members; member++) {
    Value index = ir_add(start, ir_int64(member));
    arrput(places, ((Place){index, .is_real = ir_compare(LLVMIntSGE, index, first)}));
  }
  return places;
}

// Makes the cells of a sweep's running value the elements of vectors, one for each row of members.
// The vectoriser finds the members' steps from those, and would not from separate values.
static void pack_cells(Patch *patch, Value phi) {
  ptrdiff_t along = patch->space->order[0], apart = 1;
  for (ptrdiff_t i = along + 1; i < arrlen(patch->space->axes); i++)
    apart *= patch->space->axes[i].members;
  int64_t count = patch->space->axes[along].members, bytes = ir_size_of(LLVMTypeOf(phi));
  Type type = LLVMVectorType(LLVMTypeOf(phi), count);
  for (ptrdiff_t first = 0; first < arrlen(patch->members); first++) {
    if (first / apart % count)
      continue;
    Value vector = ir_variable(LLVMConstNull(type));
    for (int64_t i = 0; i < count; i++)
      map_put(&patch->members[first + i * apart].cells, phi,
              ir_offset(vector, ir_int64(i * bytes)));
  }
}

static void pack_running_values(Patch *patch) {
  FOR_EACH (sweep, patch->space->sweeps)
    FOR_EACH_OF (phi, ir_phis(sweep.loop->header)) {
      Type type = LLVMTypeOf(phi);
      if (type == ir_float || type == ir_double || type == ir_i32)
        pack_cells(patch, phi);
    }
}

void tiles_for_cpu(Space *space) {
  const Axis *innermost = &arrlast(space->axes);
  bool has_rows = arrlen(space->axes) > 1;
  assert(space->order && (has_rows || innermost->lanes == 1));
  ir_before(space->copy->nests[0].share);
  Value total = ir_multiply(shape_count_tiles(space), ir_int64(rows_in_tile(space)));
  ir_before(has_rows ? ir_terminator(innermost->loop->preheader)
                     : ir_first_after_phis(innermost->loop->header));
  Row row = build_row(space, space->axes[0].counter);
  patch_open(space);
  Place **places = NULL;
  FOR_EACH (axis, space->axes) {
    bool is_row = has_rows && axis.loop == innermost->loop;
    arrput(places, place_neighbours(&axis, is_row ? axis.counter : row.firsts[axis_index]));
  }
  Patch patch = patch_start(space, places);
  pack_running_values(&patch);
  patch_finish(&patch, build_plain_sweep, NULL);
  if (has_rows)
    loop_set_range(innermost->counter, arrlast(row.firsts), row.end, ir_int64(innermost->members));
  finish_nest(space, total);
}
