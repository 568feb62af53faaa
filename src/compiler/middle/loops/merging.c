// Makes one nest of those that hand each other array temporaries, which are then needed no more.
//
// Flang gives a temporary to the right side of an assignment that may overlap the left, to the mask
// of a `where`, and to the arguments and results of some intrinsics. The merged nest is a copy of a
// chain's last (chains.c), whose iterations each start with the same iteration of the others. A
// temporary is then a scalar. Within an iteration the accesses keep their order, so the result is
// the same if no two iterations touch one place that either writes.
//
// That holds if each write is to another place in each iteration, as in an array statement, and all
// that may overlap it is to that very place. Otherwise it is up to dependence.c. Its test is about
// the merged nest, and so that is built first, beside the old ones. What is left to the launch then
// chooses between the two.
#include "middle/loops/merging.h"

#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/kernels/boundary.h"
#include "middle/loops/canonical.h"
#include "middle/loops/chains.h"
#include "middle/loops/conditions.h"
#include "middle/loops/copies.h"
#include "middle/loops/counting.h"
#include "middle/loops/dependence.h"
#include "middle/loops/hoisting.h"
#include "middle/loops/owners.h"
#include "middle/loops/sites.h"
#include "middle/simplify.h"

// (levels, is_even) stands for the condition until that is known.
#define CALL_MAY_MERGE "accord.may_merge"

// ---- The two versions ----

// The ends of the blocks that each is built in.
typedef struct Fork {
  Value merged, separate;
  Value after_separate; // the old nests' last has ended here
  Block join;
} Fork;

static Value build_question(const Chain *chain) {
  bool is_even = true;
  FOR_EACH (temporary, chain->temporaries)
    is_even &= !ir_has_tag(temporary, TAG_UNEVEN);
  Value call = ir_call(CALL_MAY_MERGE, ir_i1, ir_int32(arrlen(arrlast(chain->links).levels)),
                       ir_bool(is_even));
  shim_set_memory_effects(ir_callee(call), true);
  ir_set_number_attribute(ir_callee(call), IR_ANNOTATION_ATTRIBUTE, 1);
  return call;
}

static Fork build_fork(const Chain *chain) {
  const Loop *last = arrlast(chain->links).nest;
  Block ended = shim_split_edge(last->header, last->exit);
  Fork fork = {.after_separate = ir_terminator(ended)};
  fork.join = shim_split_edge(ended, last->exit);
  fork.separate = ir_terminator(shim_split_edge(last->preheader, last->header));
  ir_before(fork.separate);
  ir_begin_if(build_question(chain));
  fork.merged = ir_current_end();
  LLVMSetSuccessor(fork.merged, 0, fork.join);
  return fork;
}

static void use_scalars(const Chain *chain, Value *scalars, const Loop *nest, ValueMap *copies) {
  FOR_EACH_OF (access, ir_instructions_of(nest->blocks)) {
    Value address = ir_address_of(access), copy = map_get(copies, access);
    if (!address)
      continue;
    // It was apart only from the iterations of its own nest.
    ir_set_tag(copy, TAG_APART, NULL);
    FOR_EACH (temporary, chain->temporaries)
      if (ir_base_of(address) == temporary)
        LLVMSetOperand(copy, ir_address_position(copy), scalars[temporary_index]);
  }
  FOR_EACH_OF (address, ir_instructions_of(nest->blocks))
    if (ir_is(address, LLVMGetElementPtr))
      ir_erase_if_dead(map_get(copies, address));
}

// Each is set anew in every iteration, or it would seem to be carried where a mask skips it.
static Value *build_scalars(const Chain *chain) {
  Value *scalars = NULL;
  FOR_EACH (temporary, chain->temporaries) {
    Type type = ir_accessed_type(temporary_accesses(temporary)[0]);
    arrput(scalars, ir_variable(LLVMConstNull(type)));
  }
  return scalars;
}

static Value *build_counters(const Link *last, ValueMap *copies, Block before) {
  Value *counters = NULL;
  FOR_EACH (level, last->levels) {
    Block preheader = level_index ? ir_block_counterpart(copies, level->preheader) : before;
    arrput(counters, counter_build(ir_block_counterpart(copies, level->header), preheader,
                                   ir_block_counterpart(copies, level->latch)));
  }
  return counters;
}

// Returns the copies of the last nest's values.
static ValueMap *build_merged(const Chain *chain, const Fork *fork) {
  const Link *last = &arrlast(chain->links);
  const Loop *innermost = arrlast(last->levels);
  Block before = ir_block_of(fork->merged);
  ir_before(fork->merged);
  Value *scalars = build_scalars(chain), *starts = NULL;
  FOR_EACH (scalar, scalars)
    arrput(starts, ir_users(scalar)[0]);
  ValueMap *copies = loop_copy(last->nest, NULL, fork->merged);
  use_scalars(chain, scalars, last->nest, copies);
  Value *counters = build_counters(last, copies, before);
  Value position =
      ir_terminator(shim_split_edge(ir_block_counterpart(copies, innermost->header),
                                    ir_block_counterpart(copies, loop_body(innermost))));
  FOR_EACH (start, starts)
    shim_move_before(start, position);
  for (const Link *link = chain->links; link < last; link++) {
    Pin *pins = NULL;
    FOR_EACH (level, link->levels)
      arrput(pins, ((Pin){level, counters[level_index]}));
    use_scalars(chain, scalars, link->nest, loop_copy(link->nest, pins, position));
  }
  return copies;
}

static void join_results(const Loop *last, const Fork *fork, ValueMap *copies) {
  FOR_EACH_OF (value, ir_instructions(last->header)) {
    Value *users = loop_users_outside(last, value);
    if (!users)
      continue;
    Value result = ir_phi(fork->join, LLVMTypeOf(value));
    ir_add_incoming(result, value, ir_block_of(fork->after_separate));
    ir_add_incoming(result, map_get(copies, value), ir_block_of(fork->merged));
    FOR_EACH (user, users)
      ir_replace_operand(user, value, result);
  }
}

// Moves what is computed from a temporary outside the loops along with it.
static void move_with_addresses(Value address, const Chain *chain, Value position) {
  shim_move_before(address, position);
  FOR_EACH_OF (user, ir_users(address)) {
    bool is_in_nest = false;
    FOR_EACH (link, chain->links)
      is_in_nest |= loop_has(link.nest, user);
    if (!is_in_nest)
      move_with_addresses(user, chain, position);
  }
}

// Only this version keeps the temporaries, which are not offered for merging again.
static void move_temporaries(const Chain *chain, const Fork *fork) {
  FOR_EACH (release, chain->releases)
    shim_move_before(release, ir_terminator(fork->join));
  FOR_EACH (temporary, chain->temporaries) {
    FOR_EACH_OF (release, ir_users(temporary))
      if (call_has(release, CALLEE_FREES))
        ir_erase(release);
    move_with_addresses(temporary, chain, fork->separate);
    ir_set_tag(temporary, TAG_TEMPORARY, NULL);
    ir_before(fork->after_separate);
    temporary_build_release(temporary);
  }
}

static void build_versions(const Chain *chain) {
  const Link *last = &arrlast(chain->links);
  Fork fork = build_fork(chain);
  join_results(last->nest, &fork, build_merged(chain, &fork));
  move_temporaries(chain, &fork);
  for (const Link *link = chain->links; link < last; link++) {
    loop_copy(link->nest, NULL, fork.separate);
    loop_skip(link->nest);
  }
}

// ---- The choice ----

static bool is_same_place(const Site *first, const Site *second) {
  if (first->address.base != second->address.base || first->access.bytes != second->access.bytes)
    return false;
  return polynomials_are_equal(first->address.offset, second->address.offset);
}

static bool moves_in_every_iteration(const Affine *affine, const Loop **levels, const Site *write) {
  FOR_EACH (level, levels)
    if (loop_has(level, write->access.instruction) &&
        !arrlen(shape_coefficient(&write->shape, level)))
      return false;
  return !site_is_irregular(write) && affine_is_invariant(affine, write->address.base);
}

static bool write_is_alone(Affine *affine, const Loop **levels, Access *accesses, Access write) {
  Site own = site_describe(affine, write);
  FOR_EACH (access, accesses) {
    if (access.instruction == write.instruction ||
        !memory_may_overlap(affine->forest->region, &write, &access))
      continue;
    Site other = site_describe(affine, access);
    if (owners_differ(affine->forest->region, own.address.base, other.address.base))
      continue;
    if (!is_same_place(&own, &other) || !moves_in_every_iteration(affine, levels, &own))
      return false;
  }
  return true;
}

static bool is_element_by_element(const Forest *forest, const Loop **levels) {
  Affine affine = {forest, levels[0], NULL};
  Access *accesses = memory_accesses(levels[0]->blocks);
  FOR_EACH (access, accesses)
    if (!access.address)
      return false;
  FOR_EACH (access, accesses)
    if (access.writes && !write_is_alone(&affine, levels, accesses, access))
      return false;
  return true;
}

// The merged nest's levels, if simplifying has left them as they were built.
static const Loop **find_levels(const Forest *forest, Block start, int64_t count) {
  const Loop **levels = NULL,
             *loop = loop_around(forest, LLVMGetSuccessor(ir_terminator(start), 0));
  if (!loop || loop->preheader != start)
    return NULL;
  for (; loop && loop->trips && arrlen(levels) < count;
       loop = arrlen(loop->children) == 1 ? loop->children[0] : NULL)
    arrput(levels, loop);
  return arrlen(levels) == count ? levels : NULL;
}

static Value build_independence(const Forest *forest, const Loop **levels) {
  Value condition = ir_bool(true);
  FOR_EACH (level, levels) {
    Proof proof = dependence_test(forest, level, levels[0], false);
    if (!proof.condition)
      return ir_bool(false);
    ir_at_end(levels[0]->preheader);
    condition = ir_and(condition, proof.condition);
  }
  return condition;
}

static Value decide(const Forest *forest, Value question) {
  Value branch = ir_terminator(ir_block_of(question));
  if (condition_of_branch(branch) != question)
    return ir_bool(false);
  Block start = LLVMGetSuccessor(branch, 0);
  const Loop **levels = find_levels(forest, start, ir_constant_operand(question, 0));
  if (!levels)
    return ir_bool(false);
  bool is_even = LLVMGetOperand(question, 1) == ir_bool(true) || arrlen(levels) == 1;
  if (is_even && is_element_by_element(forest, levels))
    return ir_bool(true);
  Value condition = build_independence(forest, levels);
  // What has left the nest could run before it whatever its trip count, and so before the branch.
  FOR_EACH_OF (instruction, ir_instructions(start))
    if (!LLVMIsATerminatorInst(instruction))
      shim_move_before(instruction, question);
  if (!loop_around_value(forest, question))
    boundary_keep_on_host(condition);
  return condition;
}

static bool build_all_versions(const Region *region, Value function) {
  Forest *forest = forest_build_counted(region, function);
  Chain *chains = chains_find(forest);
  forest_free(forest);
  // A later chain may use the results of an earlier one, which must then find its copies too.
  for (ptrdiff_t i = arrlen(chains) - 1; i >= 0; i--)
    build_versions(&chains[i]);
  return chains;
}

static void decide_all(const Region *region, Value function) {
  Forest *forest = forest_build_counted(region, function);
  FOR_EACH_OF (question, ir_all_instructions(function))
    if (ir_calls(question, CALL_MAY_MERGE))
      ir_replace(question, decide(forest, question));
  forest_free(forest);
}

// Each round takes the tag from at least one temporary.
void temporaries_merge(const Region *region, Value function) {
  while (temporaries_in(function) && build_all_versions(region, function)) {
    simplify_tidy(function);
    loops_hoist(region, function);
    decide_all(region, function);
    simplify_tidy(function);
    loops_hoist(region, function);
  }
}
