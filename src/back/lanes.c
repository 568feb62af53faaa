// Lowers a kernel for a GPU, real or imitated: every lane runs all of it.
//
// Outside worker and vector loops the lanes of a gang, or of a worker, compute the same values in
// their own registers. redundancy.c makes sure that what they do to memory happens once.
#include "back/lowering.h"

#include "abi/abi.h"

typedef struct BlockNest {
  const void *key;
  const Nest *value;
} BlockNest;

void scopes_find(Lowering *lowering) {
  hmfree(lowering->nest_of_block);
  // An inner nest comes later in the list, and so has the last word.
  for (const Nest *nest = lowering->nests; nest < lowering->nests + arrlen(lowering->nests);
       nest++) {
    Block header = nest->share ? nest_header(nest, 0) : NULL;
    if (!header)
      continue;
    FOR_EACH_OF (block, ir_blocks_from(header, LLVMGetSuccessor(ir_terminator(header), 1)))
      hmput(lowering->nest_of_block, (const void *)block, nest);
  }
}

const Nest *nest_around(const Lowering *lowering, Value instruction) {
  BlockNest *map = lowering->nest_of_block;
  return map ? hmget(map, (const void *)ir_block_of(instruction)) : NULL;
}

Scope scope_of(const Lowering *lowering, Value instruction) {
  const Nest *nest = nest_around(lowering, instruction);
  return nest ? nest->inside : SCOPE_GANG;
}

Value build_is_leader(const Lowering *lowering, Scope scope) {
  if (scope == SCOPE_LANE)
    return ir_bool(true);
  return ir_compare(LLVMIntEQ, scope == SCOPE_GANG ? lowering->thread : lowering->lane,
                    ir_int32(0));
}

void build_barrier(Lowering *lowering, Scope scope) {
  lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
  Value call = ir_call_with(scope == SCOPE_GANG ? "accord_gang_barrier" : "accord_worker_barrier",
                            ir_void, NULL, 0);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "convergent");
}

static Value wide(Value value) {
  return LLVMBuildZExt(ir_builder, value, ir_i64, "");
}

static void share_iterations(const Lowering *lowering, const Nest *nest) {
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
  if (condition != ir_bool(true)) {
    first = ir_select(ir_or(condition, ir_compare(LLVMIntEQ, first, ir_int64(0))), first, total);
    step = ir_select(condition, step, ir_int64(1));
  }
  Value counter = nest_flatten(nest, arrlen(nest->counters), first, total, step, true);
  // Most lanes take one iteration, unless a reduction keeps the number of gangs down.
  bool reduces = arrlen(ir_phis(ir_block_of(counter))) > 1;
  if (!reduces || !nest->is_innermost || !nest->gang_dimension || arrlen(nest->counters) > 1)
    loop_hint(counter, "llvm.loop.unroll.disable", NULL);
  else
    loop_hint(counter, "llvm.loop.unroll.count", LLVMValueAsMetadata(ir_int32(4)));
}

static void survey(Lowering *lowering) {
  FOR_EACH (nest, lowering->nests) {
    if (!nest.share)
      continue;
    lowering->has_lanes |= nest.inside != SCOPE_GANG;
    lowering->has_workers |= nest.inside == SCOPE_WORKER;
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
    if (nest.share) {
      share_iterations(lowering, &nest);
      ir_erase(nest.share);
    }
}
