// Finds the box of independent iterations that a kernel runs.
//
// The axes are the loops of the gang nest, and of any nests that follow directly within it,
// whatever their levels. Two iterations differ first in one of those loops, and so are independent
// if its nest's condition holds. What stands between the loops is free (free_values.c), so each
// iteration can work it out for itself.
//
// The iterations may then go to any lanes of any gangs, provided that the program cannot tell. So
// the kernel has no private memory, no call or atomic operation, and no other loop that gangs
// share. If the construct fixes the number of gangs, nothing happens once for each, not even a read
// of what the nest may write. A scalar passes between iterations only where each lane already has a
// copy of its own.
#include "back/tiling/space.h"

#include "abi/abi.h"
#include "back/lowering/nests.h"
#include "middle/loops/counting.h"
#include "middle/loops/invariants.h"

#include <assert.h>

Loop *space_innermost(const Space *space) {
  return arrlast(space->axes).loop;
}

bool space_is_sized_by_arguments(const Space *space) {
  FOR_EACH (axis, space->axes)
    if (!value_rests_on_arguments(axis.trips))
      return false;
  return true;
}

Block space_first_in_body(const Loop *loop) {
  return LLVMGetSuccessor(ir_terminator(loop->header), 0);
}

ptrdiff_t space_body_size(const Space *space) {
  return arrlen(ir_instructions_of(space_innermost(space)->blocks));
}

int64_t axis_extent(const Axis *axis) {
  return axis->lanes * axis->members;
}

Value build_count_pieces(Value trips, int64_t length) {
  return ir_divide(ir_add(trips, ir_int64(length - 1)), ir_int64(length));
}

Value axis_count_tiles(const Axis *axis) {
  return build_count_pieces(axis->trips, axis_extent(axis));
}

// ---- What the kernel may hold ----

static const char *obstacle_in(Value instruction) {
  Intrinsic intrinsic = intrinsic_of(instruction);
  if (intrinsic == INTRINSIC_SHARE || intrinsic == INTRINSIC_FOLD ||
      intrinsic == INTRINSIC_CONTRIBUTE)
    return NULL;
  if (intrinsic != INTRINSIC_NONE || ir_is(instruction, LLVMAlloca))
    return "the construct has private memory";
  if (ir_address_of(instruction))
    return ir_is_plain_access(instruction) ? NULL : "the construct has atomic or volatile accesses";
  if (ir_is_pure(instruction) || ir_is_annotation(instruction) || ir_is(instruction, LLVMPHI) ||
      ir_is(instruction, LLVMBr) || ir_is(instruction, LLVMSwitch) || ir_is(instruction, LLVMRet))
    return NULL;
  return "the construct makes calls";
}

static const char *obstacle_in_kernel(const Lowering *copy) {
  FOR_EACH (nest, copy->nests)
    if (nest.gang_dimension != (nest_index == 0))
      return "the gangs do not share exactly one loop";
  FOR_EACH_OF (instruction, ir_all_instructions(copy->function))
    if (obstacle_in(instruction))
      return obstacle_in(instruction);
  return NULL;
}

bool space_acts_outside(const Kernel *kernel, bool counts_reads) {
  Set *inside = NULL;
  FOR_EACH_OF (block, nest_blocks(kernel->nests))
    set_add(&inside, block);
  FOR_EACH_OF (access, memory_accesses(ir_blocks(kernel->function))) {
    bool may_be_stale = counts_reads && !ir_has_tag(access.instruction, "invariant.load");
    if ((access.writes || may_be_stale) && !set_has(inside, ir_block_of(access.instruction)))
      return true;
  }
  return false;
}

// ---- Axes ----

bool loop_has_recurrences(const Loop *canonical) {
  return arrlen(ir_phis(canonical->header)) > 1;
}

// A tile clause lists the size of its innermost loop first.
static int64_t size_asked(Space *space, const Nest *nest, ptrdiff_t loop) {
  const Directive *directive = nest->directives[loop];
  const Clause *tile = directive ? directive_find(directive, CLAUSE_TILE, ACCORD_ON_ALL) : NULL;
  if (!tile)
    return 0;
  space->tile = directive;
  ptrdiff_t position = arrlen(tile->tile_sizes) - 1;
  while (loop > 0 && nest->directives[--loop] == directive)
    position--;
  return position >= 0 ? tile->tile_sizes[position] : 0;
}

static void add_axes(Space *space, const Nest *nest) {
  FOR_EACH (counter, nest->counters) {
    Axis axis = {loop_around_value(space->forest, counter), counter,
                 nest_trips(nest, counter_index), size_asked(space, nest, counter_index)};
    arrput(space->axes, axis);
  }
}

static bool follows_directly(const Space *space, const Nest *nest) {
  const Loop *outer = space_innermost(space);
  return arrlen(outer->children) == 1 && outer->children[0]->header == nest_header(nest, 0) &&
         !loop_has_recurrences(outer->children[0]);
}

static void find_axes(Space *space) {
  Nest *nests = space->copy->nests;
  do
    add_axes(space, &nests[space->nest_count++]);
  while (space->nest_count < arrlen(nests) && follows_directly(space, &nests[space->nest_count]));
}

static bool is_known_at_launch(const Space *space, Value value) {
  return loop_make_invariant(space->axes[0].loop, value, false) && value_rests_on_launch(value);
}

static bool settle_condition(Space *space) {
  space->condition = ir_bool(true);
  for (ptrdiff_t i = 0; i < space->nest_count; i++) {
    Value condition = nest_condition(&space->copy->nests[i]);
    if (!is_known_at_launch(space, condition))
      return false;
    ir_at_end(space->axes[0].loop->preheader);
    space->condition = ir_and(space->condition, condition);
  }
  FOR_EACH (axis, space->axes)
    if (!is_known_at_launch(space, axis.trips))
      return false;
  return true;
}

// ---- Sweeps ----

static bool may_be_sweep(const Space *space, const Loop *loop) {
  if (loop->children || !loop->trips ||
      !loop_always_runs(space->forest, loop->parent, loop->header))
    return false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (access.writes || ir_block_of(access.instruction) == loop->header)
      return false;
  return is_known_at_launch(space, loop->trips);
}

// False if a nest in the body is none, and so would lose its lanes for nothing.
static bool find_sweeps(Space *space) {
  Nest *nests = space->copy->nests;
  ptrdiff_t left = arrlen(nests) - space->nest_count;
  FOR_EACH (loop, space_innermost(space)->children) {
    if (!may_be_sweep(space, loop))
      continue;
    FOR_EACH (nest, nests)
      if (nest_header(&nest, 0) == loop->header)
        loop->counter = nest.counters[0];
    left -= loop->counter != NULL;
    arrput(space->sweeps, ((Sweep){loop, loop->trips, .was_shared = loop->counter}));
  }
  return left == 0;
}

// The strides come from the inductions, which a loop loses as it becomes canonical.
static void describe_body(Space *space) {
  space->walks = walks_find(space, space_innermost(space));
  FOR_EACH (sweep, space->sweeps)
    space->sweeps[sweep_index].walks = walks_find(space, sweep.loop);
  // The last goes first, since its inductions may carry on from those of the ones before.
  for (ptrdiff_t i = arrlen(space->sweeps) - 1; i >= 0; i--)
    if (!space->sweeps[i].was_shared)
      loop_make_canonical(space->sweeps[i].loop);
  free_values_find(space);
  walks_follow(space, space->walks);
  FOR_EACH (sweep, space->sweeps)
    walks_follow(space, sweep.walks);
}

// ---- Between the loops ----

static bool is_axis_header(const Space *space, Block block) {
  FOR_EACH (axis, space->axes)
    if (axis.loop->header == block)
      return true;
  return false;
}

// The members of a patch take their turns at a recurrence after the last sweep.
static bool may_use_recurrence(const Space *space, Value user, Value phi) {
  if (!loop_has(space->axes[0].loop, user) ||
      (ir_is(user, LLVMPHI) && is_axis_header(space, ir_block_of(user))))
    return true;
  const Loop *innermost = space_innermost(space);
  if (ir_block_of(phi) != innermost->header || !loop_has(innermost, user))
    return false;
  return !space->sweeps || shim_dominates(space->forest->analyses,
                                          arrlast(space->sweeps).loop->exit, ir_block_of(user));
}

static bool is_only_handed_on(const Space *space, Value phi) {
  const Loop *innermost = space_innermost(space);
  FOR_EACH_OF (user, ir_users(phi))
    if (!may_use_recurrence(space, user, phi))
      return false;
  FOR_EACH_OF (operand, ir_operands(phi))
    if (loop_has(space->axes[0].loop, operand) && !loop_has(innermost, operand) &&
        value_is_free(space, operand))
      return false;
  return true;
}

static bool may_stand_between(const Space *space, Value instruction) {
  bool is_in_header = is_axis_header(space, ir_block_of(instruction));
  if (value_is_free(space, instruction) || ir_is_annotation(instruction) ||
      intrinsic_of(instruction) == INTRINSIC_SHARE)
    return true;
  if (ir_is(instruction, LLVMPHI))
    return is_in_header && is_only_handed_on(space, instruction);
  return ir_is(instruction, LLVMBr) && (is_in_header || !LLVMIsConditional(instruction));
}

static bool is_perfect(const Space *space) {
  const Loop *innermost = space_innermost(space);
  FOR_EACH_OF (instruction, ir_instructions_of(space->axes[0].loop->blocks))
    if ((!loop_has(innermost, instruction) || ir_block_of(instruction) == innermost->header) &&
        !may_stand_between(space, instruction))
      return false;
  FOR_EACH (sweep, space->sweeps)
    FOR_EACH_OF (instruction, ir_instructions(sweep.loop->header))
      if (ir_is_pure(instruction) && !value_is_free(space, instruction))
        return false;
  return true;
}

// ---- The whole ----

void space_isolate_bodies(const Kernel *copy) {
  FOR_EACH_OF (phi, ir_all_instructions(copy->function))
    if (ir_is(phi, LLVMPHI) && LLVMCountIncoming(phi) == 1)
      ir_replace(phi, LLVMGetIncomingValue(phi, 0));
  FOR_EACH (nest, copy->nests) {
    Value counter = arrlast(nest.counters);
    Block latch = shim_split_block(ir_terminator(nest_latch(&nest, arrlen(nest.counters) - 1)));
    ir_at_end(latch);
    ir_set_incoming(counter, latch, ir_clone(ir_incoming(counter, latch)));
  }
}

static const char *obstacle_in_loops(Space *space) {
  find_axes(space);
  assert(space->axes);
  const Loop *root = space->axes[0].loop;
  bool is_on_lanes = space->copy->nests[0].inside == SCOPE_LANE;
  if (arrlen(space->forest->roots) > 1 || root->parent || arrlen(space->axes) > MOST_AXES)
    return "the construct has other loops";
  if (loop_has_recurrences(root) && !is_on_lanes)
    return "a scalar passes between the iterations of a gang";
  if (construct_has(space->kernel->region->construct, CLAUSE_NUM_GANGS) &&
      space_acts_outside(space->kernel, true))
    return "the result may depend on the number of gangs";
  forest_count_loops(space->forest);
  if (!settle_condition(space))
    return "the trip counts are not known at launch";
  return find_sweeps(space) ? NULL : "a loop inside has the lanes";
}

static const char *examine(Space *space) {
  const char *obstacle = obstacle_in_loops(space);
  if (obstacle)
    return obstacle;
  describe_body(space);
  // All that has been moved in front of the nest is then known at the share.
  shim_move_before(space->copy->nests[0].share, ir_terminator(space->axes[0].loop->preheader));
  return is_perfect(space) ? NULL : "there is code between the loops";
}

const char *space_find(Space *space, const Kernel *copy) {
  *space = (Space){copy, ARENA_NEW(Lowering)};
  *space->copy = (Lowering){copy->function, copy->nests, .is_kernel = true};
  assert(copy->nests && lowering_has_shares(space->copy));
  const char *obstacle = obstacle_in_kernel(space->copy);
  if (obstacle)
    return obstacle;
  space_isolate_bodies(copy);
  space->forest = forest_build(NULL, copy->function);
  obstacle = examine(space);
  forest_free(space->forest);
  return obstacle;
}
