// Takes a tile's streams through its gang's shared memory.
//
// The lanes together fetch what the tile's iterations will load, in whichever order is contiguous,
// and the members then read it from shared memory. A sweep goes in stages of a few steps, and the
// next stage is fetched into registers while one is used.
//
// Each element that is fetched is one that some iteration loads: the stream is sure to run and its
// address is free, the tile lies within the loops, and the last stage is moved back to end with the
// sweep. It also holds what a real member would have loaded. Another iteration may not write what
// this one reads. This one writes nothing during a sweep, and barriers part the fetching from what
// it writes before and afterwards. Outside sweeps, no store of its own comes before a stream.
//
// Every lane reaches each barrier, as the loop over the stages depends only on the trip count.
#include "back/tiling/stages.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"

#include <assert.h>
#include <sys/param.h>

enum { STEPS_UNROLLED = 4 };

// A stream's part of a stage: a row for each step of the staging's counter, with an element for
// each place along the axis.
typedef struct Panel {
  Walk walk;
  ptrdiff_t axis; // any other of the tile's that it varies with, or NO_AXIS
  int64_t width, pitch, start;
} Panel;

// An element that the running lane fetches.
typedef struct Errand {
  Panel panel;
  Value step, place; // within the panel
  Value is_wanted;   // unless the panel has fewer elements than the gang has lanes
  Value held;        // a variable
} Errand;

static int64_t element_bytes(const Panel *panel) {
  return ir_size_of(LLVMTypeOf(panel->walk.access));
}

static int64_t end_of(const Panel *panel, const Staging *staging) {
  return panel->start +
         roundup(staging->depth * panel->pitch * element_bytes(panel), ACCORD_WIDEST_ACCESS_BYTES);
}

// The padding spreads a column over the banks, and keeps a run aligned.
static Panel *lay_out(const Space *space, const Staging *staging) {
  Panel *panels = NULL;
  FOR_EACH (walk, staging->walks) {
    Panel panel = {walk, NO_AXIS, 1, 1, panels ? end_of(&arrlast(panels), staging) : 0};
    FOR_EACH (axis, space->axes)
      if (axis_extent(&axis) > 1 && axis.counter != staging->counter &&
          walk.varies & 1U << axis_index) {
        assert(panel.axis == NO_AXIS);
        panel.axis = axis_index;
        panel.width = axis_extent(&axis);
        panel.pitch = panel.width + axis.run;
      }
    arrput(panels, panel);
  }
  return panels;
}

int64_t stages_bytes(const Space *space, const Staging *staging) {
  Panel *panels = lay_out(space, staging);
  return panels ? end_of(&arrlast(panels), staging) : 0;
}

static Value build_address(const Gang *gang, const Panel *panel, Value step, Value place) {
  Value element = ir_add(ir_multiply(step, ir_int64(panel->pitch)), place);
  return ir_offset(ir_offset(gang->memory, ir_int64(panel->start)),
                   ir_multiply(element, ir_int64(element_bytes(panel))));
}

// ---- Fetching ----

// Neighbouring lanes take neighbouring steps, unless the stream is contiguous along its axis.
static void add_errands(Errand **errands, const Gang *gang, int64_t depth, Panel panel) {
  bool goes_along = panel.axis != NO_AXIS && panel.walk.contiguous & 1U << panel.axis;
  int64_t line = goes_along ? panel.width : depth, count = panel.width * depth;
  assert(ACCORD_TILE_LANES % line == 0);
  Value lane = ir_and(gang->lane, ir_int64(count - 1));
  Value in_line = ir_and(lane, ir_int64(line - 1));
  Value first_line = ir_divide(lane, ir_int64(line));
  for (int64_t first = 0; first < count; first += ACCORD_TILE_LANES) {
    Value own_line = ir_add(first_line, ir_int64(first / line));
    Errand errand = {panel, .step = goes_along ? own_line : in_line,
                     .place = goes_along ? in_line : own_line,
                     .is_wanted = ir_compare(LLVMIntULT, gang->lane, ir_int64(count)),
                     .held = ir_alloca(LLVMTypeOf(panel.walk.access))};
    arrput(*errands, errand);
  }
}

static Errand *find_errands(const Space *space, const Gang *gang, const Staging *staging) {
  Errand *errands = NULL;
  FOR_EACH_OF (panel, lay_out(space, staging))
    add_errands(&errands, gang, staging->depth, panel);
  return errands;
}

static void fetch(const Space *space, const Gang *gang, Errand *errands, Value counter,
                  Value first) {
  FOR_EACH (errand, errands) {
    ValueMap *values = NULL;
    FOR_EACH (origin, gang->origins)
      map_put(&values, space->axes[origin_index].counter,
              origin_index == errand.panel.axis ? ir_add(origin, errand.place) : origin);
    map_put(&values, counter, ir_add(first, errand.step));
    ir_store(value_build_with(space, &values, errand.panel.walk.access), errand.held);
  }
}

// The first barrier lets the readers of the stage before finish.
static void deliver(const Space *space, const Gang *gang, Errand *errands) {
  build_barrier(space->copy, SCOPE_GANG);
  FOR_EACH (errand, errands) {
    Value after = ir_begin_if(errand.is_wanted);
    ir_store(ir_load(LLVMTypeOf(errand.panel.walk.access), errand.held),
             build_address(gang, &errand.panel, errand.step, errand.place));
    ir_before(after);
  }
  build_barrier(space->copy, SCOPE_GANG);
}

// ---- Using ----

static void read_panels(const Gang *gang, Panel *panels, Iteration *member, Value step) {
  FOR_EACH (panel, panels) {
    Value place = panel.axis == NO_AXIS ? ir_int64(0) : member->places[panel.axis].in_tile;
    map_put(&member->values, panel.walk.access,
            ir_load(LLVMTypeOf(panel.walk.access), build_address(gang, &panel, step, place)));
  }
}

void stages_build_tile(Patch *patch, const Gang *gang) {
  const Space *space = patch->space;
  ptrdiff_t across = space->order[1];
  assert(!space->sweeps && space->staging.counter == space->axes[across].counter);
  Errand *errands = find_errands(space, gang, &space->staging);
  fetch(space, gang, errands, space->staging.counter, gang->origins[across]);
  deliver(space, gang, errands);
  Panel *panels = lay_out(space, &space->staging);
  FOR_EACH (member, patch->members)
    read_panels(gang, panels, &patch->members[member_index], member.places[across].in_tile);
}

static Value build_first_step(const Sweep *sweep, Value stage) {
  Value depth = ir_int64(sweep->staging.depth);
  return ir_min(ir_multiply(stage, depth), ir_subtract(sweep->trips, depth));
}

// The last stage starts with steps that have been taken.
static void take_steps(Patch *patch, const Sweep *sweep, const Gang *gang, Value stage) {
  Value depth = ir_int64(sweep->staging.depth), first = build_first_step(sweep, stage), after;
  Value taken = ir_subtract(ir_multiply(stage, depth), first);
  Value counter =
      ir_begin_loop(ir_select(gang->is_active, ir_subtract(depth, taken), ir_int64(0)), &after);
  Value step = ir_add(taken, counter);
  Panel *panels = lay_out(patch->space, &sweep->staging);
  for (ptrdiff_t i = 0; i < arrlen(patch->members); i++)
    read_panels(gang, panels, &patch->members[i], step);
  patch_build_step(patch, sweep, ir_add(first, step));
  loop_unroll(counter, STEPS_UNROLLED);
  ir_before(after);
}

void stages_build_sweep(Patch *patch, const Sweep *sweep, const void *context) {
  const Space *space = patch->space;
  const Gang *gang = context;
  const Staging *staging = &sweep->staging;
  Errand *errands = find_errands(space, gang, staging);
  build_barrier(space->copy, SCOPE_GANG);
  fetch(space, gang, errands, staging->counter, ir_int64(0));
  Value stages = build_count_pieces(sweep->trips, staging->depth), after_all;
  Value stage = ir_begin_loop(stages, &after_all), next = ir_add(stage, ir_int64(1));
  deliver(space, gang, errands);
  Value after_fetch = ir_begin_if(ir_compare(LLVMIntSLT, next, stages));
  fetch(space, gang, errands, staging->counter, build_first_step(sweep, next));
  ir_before(after_fetch);
  take_steps(patch, sweep, gang, stage);
  loop_hint(stage, "llvm.loop.unroll.disable", NULL);
  ir_before(after_all);
}
