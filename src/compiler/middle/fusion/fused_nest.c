// Builds the nest that does the work of a group's partners.
//
// In step, it has the first partner's loops, and each iteration runs every partner's body. Side by
// side, it is one loop, in which each partner of the round has a stretch of iterations to itself.
#include "middle/fusion/group.h"

#include "abi/fusion.h"
#include "abi/machine.h"

#include <llvm-c/DebugInfo.h>

// ---- Bodies ----

typedef struct Copier {
  const Partner *partner;
  ValueMap *copies; // of values and blocks
  Value *instructions;
} Copier;

static const Loop *loop_headed_by(const Partner *partner, Block block) {
  FOR_EACH (loop, partner->loops)
    if (loop->header == block)
      return loop;
  return NULL;
}

// Each loop runs once: its header goes on to its body, and its latch to its exit.
static void copy_terminator(Copier *copier, Block block) {
  const Loop *headed = loop_headed_by(copier->partner, block);
  if (headed) {
    LLVMBuildBr(ir_builder,
                ir_block_counterpart(copier->copies, LLVMGetSuccessor(ir_terminator(block), 0)));
    return;
  }
  Value copy = ir_clone(ir_terminator(block));
  ir_set_tag(copy, "llvm.loop", NULL);
  FOR_EACH_OF (next, ir_successors(block)) {
    const Loop *ended = loop_headed_by(copier->partner, next);
    if (ended && block != ended->preheader)
      ir_replace_operand(copy, LLVMBasicBlockAsValue(next), LLVMBasicBlockAsValue(ended->exit));
  }
  arrput(copier->instructions, copy);
}

static void copy_block(Copier *copier, Block block) {
  LLVMPositionBuilderAtEnd(ir_builder, ir_block_counterpart(copier->copies, block));
  FOR_EACH_OF (instruction, ir_instructions(block))
    if (instruction == ir_terminator(block)) {
      copy_terminator(copier, block);
    } else if (!map_get(copier->copies, instruction)) {
      Value copy = ir_clone(instruction);
      map_put(&copier->copies, instruction, copy);
      arrput(copier->instructions, copy);
    }
}

static void redirect_copies(const Copier *copier, Block *blocks) {
  FOR_EACH (copy, copier->instructions)
    ir_use_counterparts(copier->copies, copy);
  FOR_EACH (block, blocks)
    FOR_EACH_OF (from, ir_predecessors(block))
      shim_replace_predecessor(ir_block_counterpart(copier->copies, block), from,
                               ir_block_counterpart(copier->copies, from));
}

// Builds what the partner takes from the route, and the host has not built already.
static Copier start_copier(const Route *route, const Partner *partner, ValueMap *on_host) {
  Copier copier = {partner};
  for (ptrdiff_t i = 0; i < hmlen(on_host); i++)
    map_put(&copier.copies, on_host[i].key, on_host[i].value);
  FOR_EACH_OF (input, partner_inputs(partner))
    route_rebuild(route, input, &copier.copies);
  return copier;
}

// Builds one iteration of the partner before the instruction. Each copy keeps its own line.
static void build_body(Copier copier, Value *indices, Value position) {
  const Loop *outer = copier.partner->loops[0];
  FOR_EACH (counter, copier.partner->nest.counters)
    map_put(&copier.copies, counter, indices[counter_index]);
  Block before = ir_block_of(position), after = shim_split_block(position);
  map_put(&copier.copies, LLVMBasicBlockAsValue(outer->exit), LLVMBasicBlockAsValue(after));
  FOR_EACH (block, outer->blocks)
    map_put(&copier.copies, LLVMBasicBlockAsValue(block),
            LLVMBasicBlockAsValue(LLVMInsertBasicBlockInContext(ir_context, after, "")));
  LLVMSetCurrentDebugLocation2(ir_builder, NULL);
  FOR_EACH (block, outer->blocks)
    copy_block(&copier, block);
  redirect_copies(&copier, outer->blocks);
  LLVMSetSuccessor(ir_terminator(before), 0, ir_block_counterpart(copier.copies, outer->header));
}

// ---- Nests ----

// The builder is left in the body, at the first partner's line.
static Value begin_loop(const Group *group, Nest *nest, Value trips) {
  Value test = ir_terminator(group->partners[0]->loops[0]->header), after;
  LLVMSetCurrentDebugLocation2(ir_builder, LLVMInstructionGetDebugLoc(test));
  arrput(nest->counters, ir_begin_loop(trips, &after));
  return LLVMGetFirstInstruction(LLVMGetInsertBlock(ir_builder));
}

static Nest build_in_step(const Group *group, ValueMap **copies) {
  const Partner *first = group->partners[0];
  Nest nest = first->nest;
  Value *arguments = ir_operands(nest.share), latch = NULL;
  FOR_EACH (argument, arguments)
    arguments[argument_index] = route_rebuild(&group->route, argument, copies);
  arguments[SHARE_CONDITION] = ir_bool(true);
  nest.share = ir_clone_with(nest.share, arguments);
  nest.counters = NULL;
  FOR_EACH (trips, first->trips)
    latch = begin_loop(group, &nest, route_rebuild(&group->route, trips, copies));
  FOR_EACH (partner, group->partners) {
    ir_before(latch);
    build_body(start_copier(&group->route, partner, *copies), nest.counters, latch);
  }
  return nest;
}

// The iterations of the fused loop that one partner takes.
typedef struct Stretch {
  Value first, count;
} Stretch;

// The loop that neighbouring lanes differ in comes first. There are few enough for 32 bits.
static Value *build_indices(const Copier *copier, Value iteration) {
  const Partner *partner = copier->partner;
  ptrdiff_t count = arrlen(partner->loops);
  Value *indices = arena_allocate(count * sizeof(Value)), rest = ir_resize(iteration, ir_i32);
  for (ptrdiff_t step = 0; step < count; step++) {
    ptrdiff_t loop = (partner->nest.fastest + count - step) % count;
    Value index = rest;
    if (step + 1 < count) {
      Value trips = ir_resize(ir_counterpart(copier->copies, partner->trips[loop]), ir_i32);
      rest = ir_divide(index, trips);
      index = ir_subtract(index, ir_multiply(rest, trips));
    }
    indices[loop] = ir_widen(index, false);
  }
  return indices;
}

static Value build_is_in_round(Value plan, ptrdiff_t partner, Value round) {
  Value own = LLVMBuildLShr(ir_builder, plan, ir_int64((partner + 1) * ACCORD_ROUND_BITS), "");
  return ir_compare(LLVMIntEQ, ir_and(own, ir_int64((1 << ACCORD_ROUND_BITS) - 1)), round);
}

// Each stretch starts a warp, so that none has to run two bodies.
static Nest build_side_by_side(const Group *group, Value plan, Value round, ValueMap **copies) {
  Stretch *stretches = NULL;
  Value end = ir_int64(0);
  FOR_EACH (partner, group->partners) {
    Value total = LLVMGetOperand(partner->nest.share, SHARE_TOTAL);
    Value count = ir_select(build_is_in_round(plan, partner_index, round),
                            route_rebuild(&group->route, total, copies), ir_int64(0));
    arrput(stretches, ((Stretch){end, count}));
    end = ir_round_up(ir_add(end, count), ACCORD_WARP);
  }
  Nest nest = group->partners[0]->nest;
  nest.share = intrinsic_build(INTRINSIC_SHARE, ir_void, ir_bool(true), end, ir_bool(false));
  nest.counters = NULL;
  nest.directives = NULL;
  arrput(nest.directives, NULL);
  nest.fastest = 0;
  Value latch = begin_loop(group, &nest, end);
  FOR_EACH (partner, group->partners) {
    ir_before(latch);
    Value iteration = ir_subtract(nest.counters[0], stretches[partner_index].first);
    ir_begin_if(ir_compare(LLVMIntULT, iteration, stretches[partner_index].count));
    Value position = ir_current_end();
    Copier copier = start_copier(&group->route, partner, *copies);
    build_body(copier, build_indices(&copier, iteration), position);
  }
  return nest;
}

// What the host computes for the partners it computes for the copy too, and so rounds alike.
Nest group_build_copy(const Group *group, Value plan, Value round, ValueMap **copies) {
  FOR_EACH (partner, group->partners)
    FOR_EACH_OF (input, partner_inputs(partner))
      if (route_can_foresee(&group->route, input))
        route_rebuild(&group->route, input, copies);
  if (group->is_in_step)
    return build_in_step(group, copies);
  return build_side_by_side(group, plan, round, copies);
}
