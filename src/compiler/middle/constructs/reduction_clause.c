// Gives each variable of a reduction clause a private part, and combines the parts at the end.
//
// A part starts as the operator's identity. At the exit, a loop's parts are folded with the old
// value of a target that is the gang's own. A target that gangs share is never read here, since
// other gangs change it: each contributes its part, and the lowering combines those with the target
// once.
#include "middle/constructs/reduction_clause.h"

#include "middle/effects.h"
#include "middle/intrinsics.h"

#include <assert.h>
#include <string.h>

static bool in_parallel_loop(const Construct *construct) {
  for (const Construct *outer = construct->parent; outer; outer = outer->parent)
    if (outer->directive->kind == DIRECTIVE_LOOP && !construct_has(outer, CLAUSE_SEQ))
      return true;
  return false;
}

static bool is_private_storage(Value root) {
  return intrinsic_of(root) == INTRINSIC_STORAGE || intrinsic_of(root) == INTRINSIC_COPY_OF;
}

static bool may_take_gangs(const Construct *loop) {
  return loop->directive->kind == DIRECTIVE_LOOP &&
         (construct_has(loop, CLAUSE_GANG) ||
          !(construct_has(loop, CLAUSE_WORKER) || construct_has(loop, CLAUSE_VECTOR) ||
            construct_has(loop, CLAUSE_SEQ)));
}

// Every one of several gangs sets the scalar and runs the whole loop, so none can mean to share it.
static bool is_redone_by_each_gang(const Privatizer *privatizer, Construct *compute,
                                   Value address) {
  bool has_gangs = false, is_set = false;
  FOR_EACH (loop, compute->children)
    has_gangs |= may_take_gangs(loop);
  FOR_EACH_OF (user, span_users(construct_span(compute), address))
    is_set |= ir_is(user, LLVMStore) && !span_has(privatizer->span, user);
  return compute->directive->kind == DIRECTIVE_PARALLEL && has_gangs && is_set &&
         !may_take_gangs(privatizer->construct);
}

static bool is_outer_part(const Construct *parent, Value address) {
  if (!parent)
    return false;
  FOR_EACH (outer, parent->reductions)
    if (outer.reference.address == address && !outer.has_rest)
      return true;
  return false;
}

// Whether a reduction's result may go to memory that all gangs share, rather than to a gang's own
// copy. Where a pointer leads is known only later, in gang_results_settle.
static bool target_is_shared(const Privatizer *privatizer, const Privatee *privatee) {
  Construct *compute = construct_compute(privatizer->construct);
  Value address = privatee->reference.address, root = ir_base_of(address);
  if (!compute)
    return false;
  if (is_outer_part(privatizer->construct->parent, address))
    return false;
  if (compute == privatizer->construct || privatee->reference.kind != REFERENCE_OBJECT)
    return true;
  if (set_has(compute->firstprivates, address) || is_private_storage(root) ||
      span_owns(construct_span(compute), compute, root))
    return false;
  if (!privatee_is_scalar(privatee) || !variable_at(address) || construct_maps(compute, address))
    return true;
  return compute->directive->kind != DIRECTIVE_KERNELS &&
         !in_parallel_loop(privatizer->construct) &&
         !is_redone_by_each_gang(privatizer, compute, address);
}

static void reduce_scalar(const Privatizer *privatizer, const Privatee *privatee, const Leaf *leaf,
                          Value own, Value to, bool shared) {
  Value identity = reduction_identity(leaf->code, leaf->type), offset = ir_int64(leaf->offset);
  ir_before(privatizer->entry);
  reduction_access(ir_store(identity, ir_offset(own, offset)));
  if (!privatizer->exit)
    return;
  ir_before(privatizer->exit);
  if (privatee->is_present && !shared)
    to = ir_select(privatee->is_present, to, own);
  to = ir_offset(to, offset);
  Value part = reduction_access(ir_load(leaf->type, ir_offset(own, offset)));
  if (privatizer->token != NO_LOOP) {
    Value old = shared ? identity : reduction_access(ir_load(leaf->type, to));
    part = intrinsic_build(INTRINSIC_FOLD, leaf->type, privatizer->token, leaf->code, old, part);
  }
  if (privatee->is_present && shared)
    ir_begin_if(privatee->is_present);
  if (shared)
    intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, leaf->code, to, part);
  else
    reduction_access(ir_store(part, to));
}

// The arguments of a fill if there is no target, and otherwise of a fold.
static Value *array_arguments(const Privatizer *privatizer, const Privatee *privatee,
                              const Leaf *leaf, Value own, Value to, bool shared) {
  const Section *section = &privatee->section;
  bool is_line = arrlen(section->dimensions) == 1;
  Value reach = ir_subtract(privatee->bytes, ir_subtract(section->element_bytes, ir_int64(1)));
  Dimension range = is_line ? section->dimensions[0] : (Dimension){reach, ir_int64(1)};
  Value fixed[] = {
      privatizer->token, leaf->code, own, range.count, range.stride, LLVMConstNull(leaf->type), to,
      ir_bool(shared)};
  Value *arguments = NULL;
  int count = to ? FOLD_DIMENSIONS : FILL_DIMENSIONS;
  for (int i = 0; i < count; i++)
    arrput(arguments, fixed[i]);
  if (!is_line)
    section_pass_dimensions(section, &arguments);
  return arguments;
}

static void reduce_array(const Privatizer *privatizer, const Privatee *privatee, const Leaf *leaf,
                         Value own, Value to, bool shared) {
  ir_before(privatizer->entry);
  own = ir_offset(own, ir_int64(leaf->offset));
  to = ir_offset(to, ir_int64(leaf->offset));
  Value *fill = array_arguments(privatizer, privatee, leaf, own, NULL, shared);
  Value *fold = array_arguments(privatizer, privatee, leaf, own, to, shared);
  intrinsic_build_with(INTRINSIC_FILL, ir_void, fill, arrlen(fill));
  if (!privatizer->exit)
    return;
  ir_before(privatizer->exit);
  intrinsic_build_with(INTRINSIC_FOLD_MEMORY, ir_void, fold, arrlen(fold));
}

// One element, even of a larger array, can live in each lane's registers.
static bool is_single(const Privatee *privatee) {
  return !privatee->section.dimensions;
}

static Value new_part(const Privatizer *privatizer, const Privatee *privatee) {
  if (is_single(privatee))
    return privatee_new_variable(privatee);
  return privatee_new_storage(privatee, privatizer);
}

void reduction_clause_apply(Privatizer *privatizer, Privatee privatee) {
  assert(privatee.clause == CLAUSE_REDUCTION && privatee.leaves);
  bool shared = target_is_shared(privatizer, &privatee);
  ir_before(privatizer->entry);
  Value to = ir_offset(privatee_build_origin(&privatee), privatee.section.first);
  Value copy = new_part(privatizer, &privatee);
  Value stand_in = privatizer_substitute(privatizer, &privatee, copy);
  FOR_EACH (leaf, privatee.leaves)
    if (is_single(&privatee))
      reduce_scalar(privatizer, &privatee, &leaf, copy, to, shared);
    else
      reduce_array(privatizer, &privatee, &leaf, copy, to, shared);
  if (is_single(&privatee))
    ir_tag(copy, TAG_PER_LANE, NULL);
  else
    privatizer_release(privatizer, copy);
  // The parts of one array are all reached through the last stand-in.
  for (ptrdiff_t i = 0; i < arrlen(privatizer->construct->reductions); i++)
    if (privatees_are_siblings(&privatizer->construct->reductions[i], &privatee))
      privatizer->construct->reductions[i].reference.address = stand_in;
  privatee.reference.address = stand_in;
  privatee.is_present = NULL;
  privatee.may_be_null = false;
  arrput(privatizer->construct->reductions, privatee);
}

// A loop that only reads the variable sees the copy that is in force around it.
static bool is_updated_in(const Privatizer *privatizer, const Privatee *outer) {
  FOR_EACH (own, privatizer->construct->reductions)
    if (own.reference.operand != outer->reference.operand && privatees_are_siblings(&own, outer))
      return true;
  Value address = outer->reference.address, *users = span_users(privatizer->span, address);
  return users && (outer->reference.kind != REFERENCE_OBJECT ||
                   effects_may_write(effects_of(address, users)));
}

static bool is_named_again(const Construct *construct, const Privatee *outer) {
  FOR_EACH (operand, construct->directive->operands)
    if (!strcmp(operand.text, outer->reference.operand->text))
      return true;
  return false;
}

void reduction_clauses_inherit(Privatizer *privatizer) {
  Construct *construct = privatizer->construct;
  if (construct->directive->kind != DIRECTIVE_LOOP || !construct->parent)
    return;
  FOR_EACH (outer, construct->parent->reductions) {
    if (construct_has(construct, CLAUSE_SEQ))
      arrput(construct->reductions, outer);
    else if (is_single(&outer) && !is_named_again(construct, &outer) &&
             is_updated_in(privatizer, &outer))
      reduction_clause_apply(privatizer, outer);
  }
}
