// Lowers a kernel for a GPU, real or imitated: every lane runs all of it.
//
// Outside worker and vector loops the lanes of a gang, or of a worker, compute the same values in
// their own registers. redundancy.c makes sure that what they do to memory happens once.
#include "back/lowering/lanes.h"

#include "abi/abi.h"
#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/redundancy.h"
#include "back/lowering/scopes.h"
#include "back/lowering/storage.h"
#include "middle/callees.h"
#include "middle/hooks.h"
#include "middle/memory.h"

enum { UNROLLING = 4, MOST_TO_UNROLL = 100, MOST_LOADS_TO_UNROLL = 8 };
// Below this, a nest needs every lane that it can get.
enum { FEWEST_FOR_STRIPS = 1 << 20 };

// How a lane gets through its iterations.
typedef enum Pace { PACE_STRIDE, PACE_UNROLLED, PACE_ONE_ROUND } Pace;

static Value wide(Value value) {
  return LLVMBuildZExt(ir_builder, value, ir_i64, "");
}

// One load in flight per lane cannot keep the memory busy, so a light loop is unrolled if its loads
// are free to pass its stores. A heavy one is best with no loop around it to hold registers.
static bool is_light_and_free(const Nest *nest) {
  Block header = nest_header(nest, 0);
  Block *blocks = ir_blocks_from(LLVMGetSuccessor(ir_terminator(header), 0), header);
  bool writes = false, is_held_back = false;
  int loads = 0;
  FOR_EACH_OF (access, memory_accesses(blocks)) {
    writes |= access.writes;
    loads += !access.writes;
    is_held_back |= access.writes ? !ir_is(access.instruction, LLVMStore)
                                  : !ir_has_tag(access.instruction, "invariant.load");
  }
  FOR_EACH_OF (instruction, ir_instructions_of(blocks))
    if (ir_is(instruction, LLVMFDiv) ||
        (ir_is(instruction, LLVMCall) && !call_has(instruction, CALLEE_LIGHT)))
      return false;
  return nest->is_innermost && loads <= MOST_LOADS_TO_UNROLL &&
         arrlen(ir_instructions_of(blocks)) <= MOST_TO_UNROLL && !(writes && is_held_back);
}

static bool runs_once(const Nest *nest) {
  Block after = LLVMGetSuccessor(ir_terminator(nest_header(nest, 0)), 1);
  FOR_EACH_OF (block, ir_blocks_from(after, NULL))
    if (block == nest_header(nest, 0))
      return false;
  return true;
}

static Pace choose_pace(const Lowering *lowering, const Nest *nest) {
  if (!nest->gang_dimension || nest->inside != SCOPE_LANE)
    return PACE_STRIDE;
  int nests = 0;
  FOR_EACH (other, lowering->nests)
    nests += other.share != NULL;
  if (nests == 1 && unit_hooks->may_tune && runs_once(nest) && is_light_and_free(nest))
    return PACE_UNROLLED;
  const Needs *needs = &lowering->needs;
  bool is_plain = !(needs->flags & (ACCORD_KERNEL_REDUCES | ACCORD_KERNEL_GANG_DIMENSIONS |
                                    ACCORD_KERNEL_BARRIERS)) &&
                  needs->gang_bytes == ir_int64(0) && needs->lane_bytes == ir_int64(0);
  return nests == 1 && runs_once(nest) && is_plain && lowering->may_choose_gangs &&
                 !LLVMIsAInstruction(LLVMGetOperand(nest->share, SHARE_TOTAL)) &&
                 LLVMGetOperand(nest->share, SHARE_CONDITION) == ir_bool(true)
             ? PACE_ONE_ROUND
             : PACE_STRIDE;
}

static void set_pace(Value counter, Pace pace) {
  if (pace == PACE_ONE_ROUND)
    loop_end_after_one_round(counter);
  else if (pace == PACE_UNROLLED)
    loop_hint(counter, "llvm.loop.unroll.count", LLVMValueAsMetadata(ir_int32(UNROLLING)));
  else
    loop_hint(counter, "llvm.loop.unroll.disable", NULL);
}

static void share_iterations(Lowering *lowering, const Nest *nest) {
  Value first = ir_int64(0), step = ir_int64(1);
  ir_before(nest->share);
  if (nest->outside == SCOPE_GANG && nest->inside == SCOPE_WORKER) {
    first = build_query("accord_worker", -1);
    step = build_query("accord_workers", -1);
  } else if (nest->outside != nest->inside) {
    first = wide(nest->outside == SCOPE_GANG ? lowering->thread : lowering->lane);
    step = wide(nest->outside == SCOPE_GANG ? lowering->threads : lowering->lanes);
  }
  if (nest->gang_dimension) {
    first =
        ir_add(ir_multiply(build_query("accord_gang", (int)nest->gang_dimension - 1), step), first);
    step = ir_multiply(build_query("accord_gangs", (int)nest->gang_dimension - 1), step);
  }
  Value condition = LLVMGetOperand(nest->share, SHARE_CONDITION),
        total = LLVMGetOperand(nest->share, SHARE_TOTAL);
  Pace pace = choose_pace(lowering, nest);
  Value length = NULL;
  if (pace == PACE_UNROLLED && arrlen(nest->counters) > 1) {
    Value is_large = ir_compare(LLVMIntSGE, total, ir_int64(FEWEST_FOR_STRIPS));
    length = ir_select(ir_and(condition, is_large), ir_int64(STRIP_LENGTH), ir_int64(1));
    total = nest_count_strips(nest, length);
  }
  if (condition != ir_bool(true)) {
    first = ir_select(ir_or(condition, ir_compare(LLVMIntEQ, first, ir_int64(0))), first, total);
    step = ir_select(condition, step, ir_int64(1));
  }
  if (length)
    nest_flatten_strips(nest, first, total, step, length);
  else
    set_pace(nest_flatten(nest, arrlen(nest->counters), first, total, step, true), pace);
  lowering->needs.flags |= pace == PACE_ONE_ROUND  ? ACCORD_KERNEL_ONE_ROUND
                           : pace == PACE_UNROLLED ? ACCORD_KERNEL_UNROLLED
                                                   : 0;
}

static void survey(Lowering *lowering) {
  FOR_EACH (nest, lowering->nests) {
    if (!nest.share)
      continue;
    lowering->has_lanes |= nest.inside != SCOPE_GANG;
    lowering->has_workers |= nest.inside == SCOPE_WORKER;
    if (nest.outside == SCOPE_WORKER && LLVMIsAInstruction(LLVMGetOperand(nest.share, SHARE_TOTAL)))
      lowering->needs.flags |= ACCORD_KERNEL_UNEVEN_ROWS;
    lowering->needs.flags |= nest.gang_dimension ? ACCORD_KERNEL_GANGS : 0;
    lowering->needs.flags |= nest.gang_dimension > 1 ? ACCORD_KERNEL_GANG_DIMENSIONS : 0;
    if (nest.gang_dimension && nest.inside != SCOPE_GANG)
      lowering->needs.flags |= nest.inside == SCOPE_LANE ? ACCORD_KERNEL_GANG_LOOP_SPANS_LANES
                                                         : ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS;
  }
  lowering->needs.flags |= (lowering->has_lanes ? ACCORD_KERNEL_LANES : 0) |
                           (lowering->has_workers ? ACCORD_KERNEL_WORKERS : 0);
}

static void identify_lane(Lowering *lowering) {
  ir_at_entry(lowering->function);
  lowering->thread = lowering->lane =
      lowering->has_lanes ? ir_resize(build_query("accord_lane_number", -1), ir_i32) : ir_int32(0);
  lowering->threads = lowering->lanes =
      lowering->has_lanes ? ir_resize(build_query("accord_lanes", -1), ir_i32) : ir_int32(1);
  if (!lowering->has_workers)
    return;
  lowering->thread =
      ir_add(ir_multiply(ir_resize(build_query("accord_worker", -1), ir_i32), lowering->lanes),
             lowering->lane);
  lowering->threads =
      ir_multiply(ir_resize(build_query("accord_workers", -1), ir_i32), lowering->lanes);
}

void lower_for_lanes(Lowering *lowering) {
  survey(lowering);
  identify_lane(lowering);
  lower_array_reductions(lowering);
  scopes_find(lowering);
  storage_classify(lowering);
  if (lowering->has_lanes)
    redundancy_guard(lowering);
  scopes_find(lowering);
  storage_lower(lowering);
  lower_reductions(lowering);
  FOR_EACH (nest, lowering->nests)
    if (nest.share)
      share_iterations(lowering, &nest);
  FOR_EACH (nest, lowering->nests)
    if (nest.share)
      ir_erase(nest.share);
}
