// Gives each variable of a reduction clause a private part, and combines the parts at the end.
#include "middle/constructs/reduction_clause.h"

#include "middle/constructs/privatize.h"
#include "middle/intrinsics.h"

static bool in_parallel_loop(const Construct *construct) {
  for (const Construct *outer = construct->parent; outer; outer = outer->parent)
    if (outer->directive->kind == DIRECTIVE_LOOP && !construct_has(outer, CLAUSE_SEQ))
      return true;
  return false;
}

// Whether a reduction's result goes to memory that all gangs share, rather than to a gang's own
// copy.
static bool target_is_shared(const Scope *scope, const Privatee *privatee) {
  Construct *compute = construct_compute(scope->construct);
  Value address = privatee->reference.address, root = ir_base_of(address);
  if (!compute)
    return false;
  FOR_EACH (outer, scope->construct->parent ? scope->construct->parent->reductions : NULL)
    if (outer.reference.address == address)
      return false;
  if (compute == scope->construct || privatee->reference.kind != REFERENCE_OBJECT)
    return true;
  if (set_has(compute->firstprivates, address) || intrinsic_of(root) != INTRINSIC_NONE ||
      span_owns(construct_span(compute), compute, root))
    return false;
  if (!privatee_is_scalar(privatee) || !variable_at(address) ||
      variable_is_mapped(address, compute))
    return true;
  return compute->directive->kind != DIRECTIVE_KERNELS && !in_parallel_loop(scope->construct);
}

static Value leaf_access(Value access, const Leaf *leaf) {
  if (leaf->kind == NUMBER_COMPLEX)
    LLVMSetAlignment(access, (unsigned)ir_size_of(leaf->type) / 2);
  return access;
}

static void reduce_scalar(const Scope *scope, const Leaf *leaf, Value code, Value own, Value to,
                          bool shared) {
  Value identity = reduction_identity(code, leaf->type), offset = ir_int64(leaf->offset);
  ir_before(scope->entry);
  leaf_access(ir_store(identity, ir_offset(own, offset)), leaf);
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  to = ir_offset(to, offset);
  Value part = leaf_access(ir_load(leaf->type, ir_offset(own, offset)), leaf);
  if (scope->token != NO_LOOP) {
    Value old = shared ? identity : leaf_access(ir_load(leaf->type, to), leaf);
    part = intrinsic_build(INTRINSIC_FOLD, leaf->type, scope->token, code, old, part);
  }
  if (shared)
    intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, code, to, part);
  else
    leaf_access(ir_store(part, to), leaf);
}

static void reduce_array(const Scope *scope, const Privatee *privatee, const Leaf *leaf, Value code,
                         Value own, Value to, bool shared) {
  Value sample = LLVMConstNull(leaf->type), offset = ir_int64(leaf->offset);
  ir_before(scope->entry);
  own = ir_offset(own, offset);
  to = ir_offset(to, offset);
  intrinsic_build(INTRINSIC_FILL, ir_void, scope->token, code, own, privatee->count,
                  privatee->stride, sample);
  if (!scope->exit)
    return;
  ir_before(scope->exit);
  intrinsic_build(INTRINSIC_FOLD_MEMORY, ir_void, scope->token, code, own, privatee->count,
                  privatee->stride, sample, to, ir_bool(shared));
}

void reduction_clause_apply(const Scope *scope, Privatee privatee) {
  bool shared = target_is_shared(scope, &privatee);
  // One element of a larger array needs no more than one element's storage.
  bool is_single = privatee.count == ir_int64(1);
  ir_before(scope->entry);
  Value to = ir_offset(privatee_build_origin(&privatee), privatee.first), data;
  Privatee section = privatee;
  if (is_single && privatee.reference.kind == REFERENCE_OBJECT &&
      privatee.bytes == privatee.stride) {
    data = privatee_new_variable(
        &privatee, privatee_storage_type(&privatee, LLVMConstIntGetSExtValue(privatee.stride)));
    ir_tag(data, TAG_PER_LANE, NULL);
  } else {
    section.start = privatee.first;
    data = intrinsic_build(INTRINSIC_STORAGE, ir_pointer, scope->token,
                           ir_multiply(privatee.count, privatee.stride));
    is_single = false;
  }
  Value replacement = privatee_wrap(&section, data);
  scope_substitute(scope, &privatee, replacement);
  FOR_EACH (leaf, privatee.leaves) {
    Value code = reduction_code(privatee.operation, leaf.kind);
    if (is_single)
      reduce_scalar(scope, &leaf, code, data, to, shared);
    else
      reduce_array(scope, &privatee, &leaf, code, data, to, shared);
  }
  if (!is_single)
    scope_release(scope, data);
  privatee.reference.address = replacement;
  arrput(scope->construct->reductions, privatee);
}

void reduction_clauses_inherit(const Scope *scope) {
  Construct *construct = scope->construct;
  if (construct->directive->kind != DIRECTIVE_LOOP || !construct->parent)
    return;
  FOR_EACH (outer, construct->parent->reductions) {
    if (construct_has(construct, CLAUSE_SEQ))
      arrput(construct->reductions, outer);
    else if (privatee_is_scalar(&outer) && span_users(scope->span, outer.reference.address))
      reduction_clause_apply(scope, outer);
  }
}
