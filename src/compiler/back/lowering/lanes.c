// Lowers a kernel for a GPU, real or imitated: every lane runs all of it.
//
// Outside worker and vector loops the lanes of a gang, or of a worker, compute the same values in
// their own registers. redundancy.c makes sure that what they do to memory happens once.
#include "back/lowering/lanes.h"

#include "abi/abi.h"
#include "back/atomics/keepers.h"
#include "back/atomics/tally.h"
#include "back/lowering/last_stores.h"
#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/redundancy.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "back/lowering/slices.h"
#include "back/lowering/storage.h"
#include "back/lowering/widths.h"
#include "back/teams/rooms.h"
#include "back/teams/teams.h"
#include "middle/callees.h"
#include "middle/hooks.h"
#include "middle/loops/team_calls.h"
#include "middle/memory.h"

#include <assert.h>

enum { UNROLLING = 4, MOST_TO_UNROLL = 100, MOST_LOADS_TO_UNROLL = 8, MOST_LOADS_IN_STENCIL = 27 };
// Below this, a nest needs every lane that it can get.
enum { FEWEST_FOR_STRIPS = 1 << 20 };

// How a lane gets through its iterations.
typedef enum Pace { PACE_STRIDE, PACE_UNROLLED, PACE_BATCHES, PACE_ONE_ROUND } Pace;

// A lane's part of a nest's iterations.
typedef struct Stride {
  Value first, step;
} Stride;

// ---- The pace ----

static bool is_heavy(Value instruction) {
  return ir_is(instruction, LLVMFDiv) ||
         (ir_is(instruction, LLVMCall) && !call_has(instruction, CALLEE_LIGHT));
}

static bool may_hold_loads_back(const Access *access) {
  if (access->writes)
    return !ir_is(access->instruction, LLVMStore);
  return !ir_is_read_only_load(access->instruction);
}

// One load in flight per lane cannot keep the memory busy, so a light loop is unrolled if its loads
// are free to pass its stores. A heavy one is best with no loop around it to hold registers.
static bool is_light_and_free(const Nest *nest) {
  Block *blocks = nest_body(nest, 0);
  bool is_held_back = false;
  int loads = 0, stores = 0;
  FOR_EACH_OF (access, memory_accesses(blocks)) {
    if (ir_has_tag(access.instruction, TAG_REDIRECTED))
      continue;
    stores += access.writes;
    loads += !access.writes;
    is_held_back |= may_hold_loads_back(&access);
  }
  FOR_EACH_OF (instruction, ir_instructions_of(blocks))
    if (is_heavy(instruction))
      return false;
  // Most loads of a short loop inside are a stencil's, which neighbouring iterations share.
  int64_t most_loads = nest->is_innermost ? MOST_LOADS_TO_UNROLL : MOST_LOADS_IN_STENCIL;
  return nest->repeats && loads * nest->repeats <= most_loads &&
         stores * nest->repeats <= MOST_LOADS_IN_STENCIL &&
         arrlen(ir_instructions_of(blocks)) <= MOST_TO_UNROLL && !(stores && is_held_back);
}

static bool runs_once(const Nest *nest) {
  FOR_EACH_OF (block, ir_blocks_from(nest_exit(nest), NULL))
    if (block == nest_header(nest, 0))
      return false;
  return true;
}

// The launch must know the number of iterations, and a gang must cost it nothing.
static bool may_have_lane_per_iteration(const Lowering *lowering, const Nest *nest) {
  const Needs *needs = &lowering->needs;
  bool are_gangs_free = !(needs->flags & (ACCORD_KERNEL_REDUCES | ACCORD_KERNEL_GANG_DIMENSIONS |
                                          ACCORD_KERNEL_BARRIERS)) &&
                        needs->gang_bytes == ir_int64(0) && needs->lane_bytes == ir_int64(0);
  return are_gangs_free && lowering->may_choose_gangs && !LLVMIsAInstruction(nest_total(nest)) &&
         nest_is_unconditional(nest);
}

// An uneven row is mostly too short to gain.
static bool is_light_row(const Lowering *lowering, const Nest *nest) {
  return unit_hooks->may_tune && nest->inside == SCOPE_LANE && nest->is_innermost &&
         !(lowering->needs.flags & ACCORD_KERNEL_UNEVEN_ROWS) && is_light_and_free(nest);
}

static Pace choose_pace(const Lowering *lowering, const Nest *nest) {
  bool is_whole_kernel = nest->gang_dimension && nest->inside == SCOPE_LANE &&
                         arrlen(lowering->nests) == 1 && runs_once(nest);
  if (!is_whole_kernel)
    return is_light_row(lowering, nest) ? PACE_BATCHES : PACE_STRIDE;
  if (unit_hooks->may_tune && is_light_and_free(nest))
    return PACE_UNROLLED;
  return may_have_lane_per_iteration(lowering, nest) ? PACE_ONE_ROUND : PACE_STRIDE;
}

static void set_pace(Value counter, Pace pace) {
  if (pace == PACE_ONE_ROUND)
    loop_end_after_one_round(counter);
  else if (pace == PACE_UNROLLED)
    loop_unroll(counter, UNROLLING);
  else
    loop_hint(counter, "llvm.loop.unroll.disable", NULL);
}

// ---- Iterations ----

static Stride build_stride_within_gang(const Lowering *lowering, const Nest *nest) {
  assert(nest->outside <= nest->inside);
  if (nest->outside == nest->inside)
    return (Stride){ir_int64(0), ir_int64(1)};
  if (nest->inside == SCOPE_WORKER)
    return (Stride){build_worker(lowering), build_workers(lowering)};
  return (Stride){ir_widen(lane_within(lowering, nest->outside), false),
                  ir_widen(lanes_within(lowering, nest->outside), false)};
}

static Stride build_stride(const Lowering *lowering, const Nest *nest) {
  Stride own = build_stride_within_gang(lowering, nest);
  if (!nest->gang_dimension)
    return own;
  Value first = ir_add(ir_multiply(build_gang_in(nest->gang_dimension), own.step), own.first);
  return (Stride){first, ir_multiply(build_gangs_in(nest->gang_dimension), own.step)};
}

// If the condition fails, whoever has the first iteration takes all. The rest start at the end.
static Stride serialise_unless(Value condition, Stride stride, Value total) {
  Value takes_part = ir_or(condition, ir_compare(LLVMIntEQ, stride.first, ir_int64(0)));
  Value first = ir_select(takes_part, stride.first, total);
  return (Stride){first, ir_select(condition, stride.step, ir_int64(1))};
}

static Value build_strip_length(const Nest *nest) {
  Value is_large = ir_compare(LLVMIntSGE, nest_total(nest), ir_int64(FEWEST_FOR_STRIPS));
  return ir_select(ir_and(nest_condition(nest), is_large), ir_int64(STRIP_LENGTH), ir_int64(1));
}

// Needs: all that the launch must provide, on which the pace depends.
// Spoils: the nest's loops, and the scopes.
static void share_iterations(Lowering *lowering, const Nest *nest) {
  static const unsigned flags[] = {[PACE_UNROLLED] = ACCORD_KERNEL_UNROLLED,
                                   [PACE_ONE_ROUND] = ACCORD_KERNEL_ONE_ROUND};
  assert(lowering_has_placed_storage(lowering));
  ir_before(nest->share);
  Stride stride = build_stride(lowering, nest);
  Pace pace = choose_pace(lowering, nest);
  Value total = nest_total(nest), length = NULL;
  if (pace == PACE_UNROLLED && arrlen(nest->counters) > 1) {
    length = build_strip_length(nest);
    total = nest_count_strips(nest, length);
  }
  if (!nest_is_unconditional(nest))
    stride = serialise_unless(nest_condition(nest), stride, total);
  if (length)
    nest_flatten_strips(nest, stride.first, total, stride.step, length);
  else if (pace == PACE_BATCHES)
    nest_flatten_batches(nest, stride.first, total, stride.step);
  else
    set_pace(nest_flatten(nest, arrlen(nest->counters), stride.first, total, stride.step, true),
             pace);
  lowering->needs.flags |= flags[pace];
}

// ---- The kernel ----

static unsigned flags_of_nest(const Nest *nest) {
  static const unsigned of_gang_loop[] = {[SCOPE_WORKER] = ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS,
                                          [SCOPE_LANE] = ACCORD_KERNEL_GANG_LOOP_SPANS_LANES};
  unsigned flags = 0;
  if (nest->inside != SCOPE_GANG)
    flags |= ACCORD_KERNEL_LANES;
  if (nest->inside == SCOPE_WORKER)
    flags |= ACCORD_KERNEL_WORKERS;
  if (nest->leeway.is_uneven)
    flags |= ACCORD_KERNEL_UNEVEN_ROWS;
  if (nest->inside == SCOPE_LANE && !nest->gang_dimension &&
      memory_is_written_in(nest_blocks(nest)))
    flags |= ACCORD_KERNEL_ROWS_WRITE;
  if (nest->leeway.is_crosswise)
    flags |= ACCORD_KERNEL_CROSSWISE_ROWS;
  if (nest->leeway.hides_gangs)
    flags |= ACCORD_KERNEL_HIDES_GANGS;
  if (nest->gang_dimension)
    flags |= ACCORD_KERNEL_GANGS | of_gang_loop[nest->inside];
  if (nest->gang_dimension > 1)
    flags |= ACCORD_KERNEL_GANG_DIMENSIONS;
  return flags;
}

static void survey(Lowering *lowering) {
  FOR_EACH (nest, lowering->nests)
    lowering->needs.flags |= flags_of_nest(&nest);
  if (!lowering->is_kernel || team_calls_in(lowering->function))
    lowering->needs.flags |= ACCORD_KERNEL_LANES;
  lowering->has_lanes = lowering->needs.flags & ACCORD_KERNEL_LANES;
  lowering->has_workers = lowering->needs.flags & ACCORD_KERNEL_WORKERS;
}

static Value build_narrow_query(const char *name) {
  return ir_resize(build_query(name), ir_i32);
}

static void identify_lane(Lowering *lowering) {
  lowering_take_one_lane(lowering);
  if (!lowering->has_lanes)
    return;
  ir_at_entry(lowering->function);
  lowering->thread = lowering->lane = build_narrow_query("accord_lane_number");
  lowering->threads = lowering->lanes = build_narrow_query("accord_lanes");
  if (!lowering->has_workers)
    return;
  lowering->thread =
      ir_add(ir_multiply(build_narrow_query("accord_worker"), lowering->lanes), lowering->lane);
  lowering->threads = ir_multiply(build_narrow_query("accord_workers"), lowering->lanes);
}

// Array reductions become loads and stores first, to be judged as the user's are. The guards must
// know which memory is a lane's own, and can tell that only until it is placed. What the placing
// and the reductions add has its own guards and barriers. The loops come last, since all the other
// passes find their scopes from them.
void lower_for_lanes(Lowering *lowering) {
  assert(lowering->is_kernel && lowering_has_shares(lowering));
  survey(lowering);
  identify_lane(lowering);
  reductions_expand_arrays(lowering->function);
  scopes_find(lowering);
  sharing_classify(lowering);
  widths_choose(lowering);
  TeamCall *calls = callers_redirect(lowering);
  if (lowering->has_lanes) {
    slices_cut(lowering);
    scopes_find(lowering);
    last_stores_fold(lowering);
    redundancy_guard(lowering);
  }
  scopes_find(lowering);
  storage_lower(lowering);
  keepers_lower_for_lanes(lowering);
  reductions_lower(lowering);
  callers_provide_room(lowering, calls);
  FOR_EACH (nest, lowering->nests)
    share_iterations(lowering, &nest);
  lowering_finish(lowering);
}

void lower_for_team(Lowering *lowering) {
  assert(!lowering->is_kernel && lowering_has_shares(lowering));
  survey(lowering);
  team_identify_lane(lowering);
  reductions_expand_arrays(lowering->function);
  scopes_find(lowering);
  sharing_classify(lowering);
  team_limit_aliasing(lowering);
  rooms_announce(lowering);
  TeamCall *calls = callers_redirect(lowering);
  last_stores_fold(lowering);
  redundancy_guard(lowering);
  scopes_find(lowering);
  rooms_place(lowering, calls);
  scopes_find(lowering);
  storage_lower(lowering);
  reductions_lower(lowering);
  FOR_EACH (nest, lowering->nests)
    share_iterations(lowering, &nest);
  lowering_finish(lowering);
  team_finish(lowering);
}
