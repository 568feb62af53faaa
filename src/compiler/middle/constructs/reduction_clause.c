// Gives each variable of a reduction clause a private part, and combines the parts at the end.
#include "middle/constructs/reduction_clause.h"

#include "middle/constructs/privatize.h"
#include "middle/effects.h"
#include "middle/intrinsics.h"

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
static bool is_redone_by_each_gang(const Scope *scope, Construct *compute, Value address) {
  bool has_gangs = false, is_set = false;
  FOR_EACH (loop, compute->children)
    has_gangs |= may_take_gangs(loop);
  FOR_EACH_OF (user, span_users(construct_span(compute), address))
    is_set |= ir_is(user, LLVMStore) && !span_has(scope->span, user);
  return compute->directive->kind == DIRECTIVE_PARALLEL && has_gangs && is_set &&
         !may_take_gangs(scope->construct);
}

// Whether a reduction's result may go to memory that all gangs share, rather than to a gang's own
// copy. Where a pointer leads is known only later, in gang_results_settle.
static bool target_is_shared(const Scope *scope, const Privatee *privatee) {
  Construct *compute = construct_compute(scope->construct);
  Value address = privatee->reference.address, root = ir_base_of(address);
  if (!compute)
    return false;
  FOR_EACH (outer, scope->construct->parent ? scope->construct->parent->reductions : NULL)
    if (outer.reference.address == address && !outer.has_rest)
      return false;
  if (compute == scope->construct || privatee->reference.kind != REFERENCE_OBJECT)
    return true;
  if (set_has(compute->firstprivates, address) || is_private_storage(root) ||
      span_owns(construct_span(compute), compute, root))
    return false;
  if (!privatee_is_scalar(privatee) || !variable_at(address) ||
      variable_is_mapped(address, compute))
    return true;
  return compute->directive->kind != DIRECTIVE_KERNELS && !in_parallel_loop(scope->construct) &&
         !is_redone_by_each_gang(scope, compute, address);
}

static void reduce_scalar(const Scope *scope, const Privatee *privatee, const Leaf *leaf, Value own,
                          Value to, bool shared) {
  Value identity = reduction_identity(leaf->code, leaf->type), offset = ir_int64(leaf->offset);
  ir_before(scope->entry);
  reduction_access(ir_store(identity, ir_offset(own, offset)));
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  if (privatee->is_present && !shared)
    to = ir_select(privatee->is_present, to, own);
  to = ir_offset(to, offset);
  Value part = reduction_access(ir_load(leaf->type, ir_offset(own, offset)));
  if (scope->token != NO_LOOP) {
    Value old = shared ? identity : reduction_access(ir_load(leaf->type, to));
    part = intrinsic_build(INTRINSIC_FOLD, leaf->type, scope->token, leaf->code, old, part);
  }
  if (privatee->is_present && shared)
    ir_begin_if(privatee->is_present);
  if (shared)
    intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, leaf->code, to, part);
  else
    reduction_access(ir_store(part, to));
}

// The arguments of a fill if there is no target, and otherwise of a fold.
static Value *array_arguments(const Scope *scope, const Privatee *privatee, const Leaf *leaf,
                              Value own, Value to, bool shared) {
  const Section *section = &privatee->section;
  bool is_line = arrlen(section->dimensions) == 1;
  Value reach = ir_subtract(privatee->bytes, ir_subtract(section->element_bytes, ir_int64(1)));
  Dimension range = is_line ? section->dimensions[0] : (Dimension){reach, ir_int64(1)};
  Value fixed[] = {scope->token, leaf->code,     own,
                   range.count,  range.stride,   LLVMConstNull(leaf->type),
                   to,           ir_bool(shared)};
  Value *arguments = NULL;
  for (int i = 0; i < (to ? FOLD_DIMENSIONS : FILL_DIMENSIONS); i++)
    arrput(arguments, fixed[i]);
  if (!is_line)
    section_pass_dimensions(section, &arguments);
  return arguments;
}

static void reduce_array(const Scope *scope, const Privatee *privatee, const Leaf *leaf, Value own,
                         Value to, bool shared) {
  ir_before(scope->entry);
  own = ir_offset(own, ir_int64(leaf->offset));
  to = ir_offset(to, ir_int64(leaf->offset));
  Value *fill = array_arguments(scope, privatee, leaf, own, NULL, shared);
  Value *fold = array_arguments(scope, privatee, leaf, own, to, shared);
  intrinsic_build_with(INTRINSIC_FILL, ir_void, fill, arrlen(fill));
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  intrinsic_build_with(INTRINSIC_FOLD_MEMORY, ir_void, fold, arrlen(fold));
}

// One element, even of a larger array, can live in each lane's registers.
static bool is_single(const Privatee *privatee) {
  return !privatee->section.dimensions;
}

void reduction_clause_apply(Scope *scope, Privatee privatee) {
  bool shared = target_is_shared(scope, &privatee);
  ir_before(scope->entry);
  Value to = ir_offset(privatee_build_origin(&privatee), privatee.section.first);
  Value copy = is_single(&privatee) ? privatee_new_variable(&privatee)
                                    : privatee_new_storage(&privatee, scope);
  Value stand_in = scope_substitute(scope, &privatee, copy);
  FOR_EACH (leaf, privatee.leaves)
    if (is_single(&privatee))
      reduce_scalar(scope, &privatee, &leaf, copy, to, shared);
    else
      reduce_array(scope, &privatee, &leaf, copy, to, shared);
  if (is_single(&privatee))
    ir_tag(copy, TAG_PER_LANE, NULL);
  else
    scope_release(scope, copy);
  // The parts of one array are all reached through the last stand-in.
  for (ptrdiff_t i = 0; i < arrlen(scope->construct->reductions); i++)
    if (privatees_are_siblings(&scope->construct->reductions[i], &privatee))
      scope->construct->reductions[i].reference.address = stand_in;
  privatee.reference.address = stand_in;
  privatee.is_present = NULL;
  privatee.may_be_null = false;
  arrput(scope->construct->reductions, privatee);
}

// A loop that only reads the variable sees the copy that is in force around it.
static bool is_updated_in(const Scope *scope, const Privatee *outer) {
  FOR_EACH (own, scope->construct->reductions)
    if (own.reference.operand != outer->reference.operand && privatees_are_siblings(&own, outer))
      return true;
  Value address = outer->reference.address, *users = span_users(scope->span, address);
  return users && (outer->reference.kind != REFERENCE_OBJECT ||
                   effects_may_write(effects_of(address, users)));
}

static bool is_named_again(const Construct *construct, const Privatee *outer) {
  FOR_EACH (operand, construct->directive->operands)
    if (!strcmp(operand.text, outer->reference.operand->text))
      return true;
  return false;
}

void reduction_clauses_inherit(Scope *scope) {
  Construct *construct = scope->construct;
  if (construct->directive->kind != DIRECTIVE_LOOP || !construct->parent)
    return;
  FOR_EACH (outer, construct->parent->reductions) {
    if (construct_has(construct, CLAUSE_SEQ))
      arrput(construct->reductions, outer);
    else if (is_single(&outer) && !is_named_again(construct, &outer) &&
             is_updated_in(scope, &outer))
      reduction_clause_apply(scope, outer);
  }
}
