// The nests that are plain enough to be fused, and what each does to memory.
#include "middle/fusion/partner.h"

#include "abi/fusion.h"
#include "middle/callees.h"
#include "middle/loops/conditions.h"

#include <stdlib.h>

// A larger nest gains little, and might have to give up registers to its neighbours.
enum { MOST_INSTRUCTIONS = 400, MOST_ACCESSES = ACCORD_MOST_FOOTPRINTS / 2 };
// How many iterations away a stencil is taken to look.
enum { NEAR_ITERATIONS = 16 };

// ---- Plain nests ----

static bool is_flat(Nest nest) {
  return nest.gang_dimension == 1 && nest.outside == SCOPE_GANG && nest.inside == SCOPE_LANE &&
         nest.is_innermost && arrlen(nest.counters) <= ACCORD_MOST_FUSED_LOOPS;
}

static bool asks_for_tiles(Nest nest) {
  FOR_EACH (directive, nest.directives)
    if (directive && directive_find(directive, CLAUSE_TILE, ACCORD_ON_GPU))
      return true;
  return false;
}

// Private memory would be shared with the copy, and a temporary is not there before its allocation.
static bool is_plain(Value instruction) {
  if (ir_address_of(instruction))
    return ir_is_plain_access(instruction) &&
           !memory_is_local(memory_base(ir_address_of(instruction)));
  if (ir_is(instruction, LLVMCall))
    return ir_calls_intrinsic(instruction, "llvm.experimental.noalias.scope.decl") ||
           (ir_is_pure(instruction) && ir_callee(instruction) &&
            (LLVMGetIntrinsicID(ir_callee(instruction)) || call_has(instruction, CALLEE_MATHS)));
  return ir_is_pure(instruction) || ir_is(instruction, LLVMPHI) || ir_is(instruction, LLVMBr) ||
         ir_is(instruction, LLVMSwitch);
}

static bool has_plain_body(const Loop *loop) {
  Value *instructions = ir_instructions_of(loop->blocks);
  FOR_EACH (instruction, instructions)
    if (!is_plain(instruction) || loop_users_outside(loop, instruction))
      return false;
  return arrlen(instructions) <= MOST_INSTRUCTIONS;
}

// Any phi beside the counter is a recurrence.
static bool add_loop(Partner *partner, Loop *loop, Value counter) {
  arrput(partner->loops, loop);
  arrput(partner->trips, LLVMGetOperand(condition_of_branch(ir_terminator(loop->header)), 1));
  return loop->header == ir_block_of(counter) && loop->preheader && loop->exit &&
         loop->latch != loop->header && arrlen(ir_phis(loop->header)) == 1 && !ir_phis(loop->exit);
}

// ---- Footprints ----

static Footprint build_footprint(Affine *affine, const Partner *partner, Access access) {
  Footprint footprint = {site_describe(affine, access)};
  Site *site = &footprint.site;
  ir_at_end(affine->scope->preheader);
  site_unwrap(affine, site);
  if (site_is_irregular(site) || !affine_is_invariant(affine, site->address.base))
    return footprint;
  ir_at_end(affine->scope->preheader);
  footprint.address = site_build_address(site, polynomial_build(site->shape.rest));
  FOR_EACH (loop, partner->loops)
    arrput(footprint.strides, polynomial_build(shape_coefficient(&site->shape, loop)));
  return footprint;
}

Partner *partner_describe(const Forest *forest, Nest nest) {
  Partner *partner = ARENA_NEW(Partner);
  partner->nest = nest;
  if (!is_flat(nest) || asks_for_tiles(nest))
    return NULL;
  FOR_EACH (counter, nest.counters)
    if (!add_loop(partner, loop_around_value(forest, counter), counter))
      return NULL;
  Access *accesses = memory_accesses(partner->loops[0]->blocks);
  if (!has_plain_body(partner->loops[0]) || arrlen(accesses) > MOST_ACCESSES)
    return NULL;
  FOR_EACH (loop, partner->loops)
    loop_count(loop);
  Affine affine = {forest, partner->loops[0]};
  FOR_EACH (access, accesses)
    arrput(partner->footprints, build_footprint(&affine, partner, access));
  partner->condition = LLVMGetOperand(nest.share, SHARE_CONDITION);
  ir_at_end(affine.scope->preheader);
  if (affine.doubt)
    partner->condition = ir_and(partner->condition, condition_not(affine.doubt));
  return partner;
}

Value *partner_inputs(const Partner *partner) {
  Value *inputs = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(partner->loops[0]->blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAInstruction(operand) && !loop_has(partner->loops[0], operand))
        arrput(inputs, operand);
  return inputs;
}

bool footprints_may_conflict(const Region *region, const Footprint *first,
                             const Footprint *second) {
  return (first->site.access.writes || second->site.access.writes) &&
         memory_may_overlap(region, &first->site.access, &second->site.access);
}

// ---- Guesses ----

// How an access of one nest lies to an access of another, by their polynomials.
typedef enum Relation {
  RELATION_NONE, // they have different bases, or one cannot be followed
  RELATION_SAME,
  RELATION_NEAR,
  RELATION_OTHER,
} Relation;

static bool is_a_few_steps(Term shift, const Shape *shape) {
  FOR_EACH (stride, shape->strides)
    FOR_EACH (term, stride.coefficient)
      if (terms_match(&shift, &term) && shift.factor % term.factor == 0 &&
          llabs(shift.factor / term.factor) < NEAR_ITERATIONS)
        return true;
  return false;
}

static bool move_alike(const Partner *first, const Shape *own, const Partner *second,
                       const Shape *its) {
  if (arrlen(first->loops) != arrlen(second->loops))
    return false;
  FOR_EACH (loop, first->loops)
    if (!polynomials_are_equal(shape_coefficient(own, loop),
                               shape_coefficient(its, second->loops[loop_index])))
      return false;
  return true;
}

static Relation relate(const Partner *first, const Footprint *own, const Partner *second,
                       const Footprint *its) {
  if (!own->address || !its->address || own->site.address.base != its->site.address.base)
    return RELATION_NONE;
  if (!move_alike(first, &own->site.shape, second, &its->site.shape))
    return RELATION_OTHER;
  Polynomial shift = polynomial_difference(own->site.shape.rest, its->site.shape.rest);
  FOR_EACH (term, shift)
    if (!is_a_few_steps(term, &own->site.shape))
      return RELATION_OTHER;
  return arrlen(shift) ? RELATION_NEAR : RELATION_SAME;
}

static bool have_relation(const Partner *first, const Partner *second, Relation relation,
                          bool needs_write) {
  FOR_EACH (own, first->footprints)
    FOR_EACH (its, second->footprints)
      if ((own.site.access.writes || its.site.access.writes || !needs_write) &&
          relate(first, &own, second, &its) == relation)
        return true;
  return false;
}

bool partners_seem_in_step(const Partner *first, const Partner *second) {
  if (arrlen(first->loops) != arrlen(second->loops) || first->nest.fastest != second->nest.fastest)
    return false;
  FOR_EACH (own, first->trips) {
    Value its = second->trips[own_index];
    if (LLVMIsAConstant(own) && LLVMIsAConstant(its) && own != its)
      return false;
  }
  return !have_relation(first, second, RELATION_NEAR, true);
}

bool partners_seem_to_share(const Partner *first, const Partner *second) {
  return have_relation(first, second, RELATION_SAME, false);
}

bool partners_seem_dependent(const Partner *first, const Partner *second) {
  return have_relation(first, second, RELATION_SAME, true) ||
         have_relation(first, second, RELATION_NEAR, true);
}
