// Makes one lane run several iterations of a nest at once.
//
// The sweeps cut the body into segments. Each member gets its own copy of each segment, and each
// sweep becomes one loop, whose step is a segment too. Every member thus does what its iteration
// did, in the same order. Only the members are interleaved, and they are independent. The optimiser
// then finds what they load or compute alike.
//
// At the edges a patch has members that are not real. Each has the indices of some iteration, but
// must leave it to the patch that it belongs to. So a segment runs under a test, but for what is
// harmless: free values, loads that the iteration is sure to make from a free address, and
// arithmetic that cannot fault. What those give may be stale or meaningless, and no real member
// uses it.
#include "back/tiling/patch.h"

#include "middle/callees.h"
#include "middle/loops/invariants.h"

#include <assert.h>

// A segment leaves `value` in the cell of `name`, which is the value itself or a phi that takes it.
typedef struct Output {
  Value name, value;
} Output;

typedef struct Segment {
  Block *blocks, fence; // which it ends by going to
  Value *early;         // list: what all members do first, under no test
  Value *rest, *inputs; // lists
  Output *outputs;      // list
  bool needs_test;
} Segment;

// ---- Segments ----

static bool is_sure_load(const Space *space, Value instruction) {
  return ir_is(instruction, LLVMLoad) && value_is_free(space, ir_address_of(instruction)) &&
         instruction_always_runs(space, instruction);
}

// A load is early only if no store of the segment can come before it.
static void sort_instructions(const Space *space, Segment *segment) {
  bool is_read_only = !memory_is_written_in(segment->blocks), is_leading = true;
  FOR_EACH_OF (instruction, ir_instructions_of(segment->blocks)) {
    is_leading &= !ir_is(instruction, LLVMStore) && !LLVMIsATerminatorInst(instruction);
    if (value_is_free(space, instruction) ||
        ((is_read_only || is_leading) && is_sure_load(space, instruction)))
      arrput(segment->early, instruction);
    else
      arrput(segment->rest, instruction);
  }
}

static bool is_harmless(Value instruction) {
  return instruction_can_run_anywhere(instruction) || ir_is(instruction, LLVMBr) ||
         (ir_is_pure(instruction) && call_has(instruction, CALLEE_MATHS));
}

static bool is_used_outside(Set *blocks, Value value) {
  FOR_EACH_OF (user, ir_users(value))
    if (!set_has(blocks, ir_block_of(user)))
      return true;
  return false;
}

static void find_outputs(Segment *segment, Set *blocks, const Loop *next) {
  FOR_EACH (instruction, segment->rest)
    if (is_used_outside(blocks, instruction))
      arrput(segment->outputs, ((Output){instruction, instruction}));
  bool goes_round = loop_has(next, ir_terminator(segment->blocks[0]));
  FOR_EACH_OF (phi, ir_phis(next->header))
    if (phi != next->counter)
      arrput(segment->outputs,
             ((Output){phi, ir_incoming(phi, goes_round ? next->latch : next->preheader)}));
}

// All that it uses from other segments. What has no cell is in the member's values already.
static void find_inputs(Segment *segment, Set *blocks) {
  Value *used = NULL;
  Set *seen = NULL;
  FOR_EACH (instruction, segment->rest)
    FOR_EACH_OF (operand, ir_operands(instruction))
      arrput(used, operand);
  FOR_EACH (output, segment->outputs)
    arrput(used, output.value);
  FOR_EACH (value, used)
    if (LLVMIsAInstruction(value) && !set_has(blocks, ir_block_of(value)) && set_add(&seen, value))
      arrput(segment->inputs, value);
}

// `next` is the loop whose header follows: a sweep, or the innermost axis.
static Segment describe_segment(const Space *space, Block first, const Loop *next) {
  bool is_last = next == space_innermost(space);
  Segment segment = {.fence = is_last ? next->latch : next->header};
  segment.blocks = ir_blocks_from(first, segment.fence);
  Set *blocks = NULL;
  FOR_EACH (block, segment.blocks)
    set_add(&blocks, block);
  sort_instructions(space, &segment);
  find_outputs(&segment, blocks, next);
  find_inputs(&segment, blocks);
  segment.needs_test = is_last;
  FOR_EACH (instruction, segment.rest)
    segment.needs_test |=
        !is_harmless(instruction) || (ir_is(instruction, LLVMBr) && LLVMIsConditional(instruction));
  return segment;
}

// ---- A member's copy ----

static void connect(ValueMap *values, Value original) {
  Value copy = ir_counterpart(values, original);
  FOR_EACH_OF (operand, ir_operands(original))
    if (ir_is(original, LLVMPHI))
      ir_add_incoming(copy, ir_counterpart(values, operand),
                      ir_block_counterpart(values, LLVMGetIncomingBlock(original, operand_index)));
    else
      LLVMSetOperand(copy, operand_index, ir_counterpart(values, operand));
}

// The copy goes between the builder's block and the one that it leads to.
static void copy_blocks(const Segment *segment, Iteration *member) {
  Block from = LLVMGetInsertBlock(ir_builder), to = shim_split_block(ir_terminator(from));
  map_put(&member->values, LLVMBasicBlockAsValue(segment->fence), LLVMBasicBlockAsValue(to));
  FOR_EACH (block, segment->blocks)
    map_put(&member->values, LLVMBasicBlockAsValue(block),
            LLVMBasicBlockAsValue(LLVMInsertBasicBlockInContext(ir_context, to, "")));
  LLVMSetSuccessor(ir_terminator(from), 0,
                   ir_block_counterpart(member->values, segment->blocks[0]));
  FOR_EACH (instruction, segment->rest) {
    ir_at_end(ir_block_counterpart(member->values, ir_block_of(instruction)));
    map_put(&member->values, instruction,
            ir_is(instruction, LLVMPHI) ? LLVMBuildPhi(ir_builder, LLVMTypeOf(instruction), "")
                                        : instruction_copy(instruction));
  }
  FOR_EACH (instruction, segment->rest)
    connect(member->values, instruction);
  ir_at_end(to);
}

// A cell starts at zero, so that no value lives on from the patch before.
static void make_cells(const Segment *segment, Iteration *member) {
  FOR_EACH (output, segment->outputs)
    if (!map_get(member->cells, output.name)) {
      map_put(&member->cells, output.name, ir_alloca(LLVMTypeOf(output.name)));
      ir_store(LLVMConstNull(LLVMTypeOf(output.name)), map_get(member->cells, output.name));
    }
}

static void copy_rest(const Segment *segment, Iteration *member) {
  make_cells(segment, member);
  Value after = ir_begin_if(segment->needs_test ? member->is_real : ir_bool(true));
  FOR_EACH (input, segment->inputs)
    if (map_get(member->cells, input))
      map_put(&member->values, input, ir_load(LLVMTypeOf(input), map_get(member->cells, input)));
  copy_blocks(segment, member);
  FOR_EACH (output, segment->outputs)
    ir_store(ir_counterpart(member->values, output.value), map_get(member->cells, output.name));
  ir_before(after);
}

static void copy_early(Patch *patch, Value *instructions) {
  for (Iteration *member = patch->members; member < patch->members + arrlen(patch->members);
       member++)
    FOR_EACH (instruction, instructions)
      value_build_with(patch->space, &member->values, instruction);
}

static void build_segment(Patch *patch, Block first, const Loop *next) {
  Segment segment = describe_segment(patch->space, first, next);
  copy_early(patch, segment.early);
  for (ptrdiff_t i = 0; i < arrlen(patch->members); i++)
    copy_rest(&segment, &patch->members[i]);
}

// ---- The body ----

// The free values of a loop that stand outside the body of another, or of itself.
static Value *free_values_before(const Space *space, const Loop *loop, const Loop *inner) {
  Value *values = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks))
    if (value_is_free(space, instruction) &&
        (!loop_has(inner, instruction) || ir_block_of(instruction) == inner->header))
      arrput(values, instruction);
  return values;
}

void patch_build_step(Patch *patch, const Sweep *sweep, Value step) {
  for (ptrdiff_t i = 0; i < arrlen(patch->members); i++)
    map_put(&patch->members[i].values, sweep->loop->counter, step);
  copy_early(patch, free_values_before(patch->space, sweep->loop, sweep->loop));
  build_segment(patch, space_first_in_body(sweep->loop), sweep->loop);
}

static void add_members(Patch *patch, Place **places, Place *chosen) {
  ptrdiff_t axis = arrlen(chosen);
  if (axis < arrlen(places)) {
    FOR_EACH (place, places[axis]) {
      Place *longer = NULL;
      FOR_EACH (earlier, chosen)
        arrput(longer, earlier);
      arrput(longer, place);
      add_members(patch, places, longer);
    }
    return;
  }
  Iteration member = {chosen, ir_bool(true)};
  FOR_EACH (place, chosen) {
    member.is_real = ir_and(member.is_real, place.is_real);
    map_put(&member.values, patch->space->axes[place_index].counter, place.index);
  }
  arrput(patch->members, member);
}

// All members share the cell of a recurrence of the nest, and so hand it on. Returns the phis.
static Value *share_recurrences(Patch *patch) {
  const Loop *innermost = space_innermost(patch->space);
  Value *recurrences = NULL;
  FOR_EACH_OF (phi, ir_phis(innermost->header)) {
    if (phi == innermost->counter)
      continue;
    Value cell = ir_variable(phi);
    for (ptrdiff_t i = 0; i < arrlen(patch->members); i++)
      map_put(&patch->members[i].cells, phi, cell);
    arrput(recurrences, phi);
  }
  return recurrences;
}

Patch patch_start(const Space *space, Place **places) {
  Patch patch = {space, .end = ir_current_end()};
  assert(loop_has(space_innermost(space), ir_terminator(LLVMGetSuccessor(patch.end, 0))));
  add_members(&patch, places, NULL);
  return patch;
}

// The new body has led to the old one so far.
static void drop_old_body(const Patch *patch, Value *recurrences) {
  const Loop *innermost = space_innermost(patch->space);
  ir_before(patch->end);
  FOR_EACH (phi, recurrences)
    ir_set_incoming(phi, innermost->latch,
                    ir_load(LLVMTypeOf(phi), map_get(patch->members[0].cells, phi)));
  LLVMSetSuccessor(patch->end, 0, innermost->latch);
  shim_remove_unreachable(patch->space->copy->function);
}

void patch_finish(Patch *patch, SweepBuilder *build_sweep, const void *context) {
  const Space *space = patch->space;
  Block first = LLVMGetSuccessor(patch->end, 0);
  Value *recurrences = share_recurrences(patch);
  copy_early(patch, free_values_before(space, space->axes[0].loop, space_innermost(space)));
  FOR_EACH (sweep, space->sweeps) {
    build_segment(patch, first, sweep.loop);
    build_sweep(patch, &sweep, context);
    first = sweep.loop->exit;
  }
  build_segment(patch, first, space_innermost(space));
  drop_old_body(patch, recurrences);
}

// One lane now runs all iterations of such a nest, so its part is the whole.
static void dissolve_inner_nests(Lowering *copy) {
  FOR_EACH_OF (fold, intrinsics_in(copy->function, INTRINSIC_FOLD))
    if (lowering_nest_named_by(copy, fold) != copy->nests)
      fold_resolve(fold);
  while (arrlen(copy->nests) > 1)
    ir_erase(arrpop(copy->nests).share);
}

// What these say of the source's iterations need not hold of a patch.
static void drop_annotations(const Loop *loop) {
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks)) {
    ir_set_tag(instruction, "alias.scope", NULL);
    ir_set_tag(instruction, "noalias", NULL);
    if (ir_is_annotation(instruction))
      ir_erase(instruction);
  }
}

void patch_open(Space *space) {
  Loop *innermost = space_innermost(space);
  innermost->counter = arrlast(space->axes).counter;
  drop_annotations(space->axes[0].loop);
  dissolve_inner_nests(space->copy);
  ir_at_end(shim_split_edge(innermost->header, space_first_in_body(innermost)));
}
