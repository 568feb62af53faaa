// Gives the variables in private, firstprivate and reduction clauses their own storage.
#include "middle/constructs/privatize.h"

#include "middle/constructs/reduction_clause.h"
#include "middle/effects.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/routines.h"

#include <llvm-c/DebugInfo.h>

bool variable_is_mapped(Value address, const Construct *construct) {
  if (variable_at(address) && variable_at(address)->is_declared)
    return true;
  FOR_EACH (declare, construct->declares)
    FOR_EACH (named, declare->named)
      if (named == address)
        return true;
  for (; construct; construct = construct->parent)
    FOR_EACH (named, construct->named)
      if (named == address)
        return true;
  return false;
}

static void start_lifetime(Value memory, Value position) {
  ir_before(position);
  ir_intrinsic("llvm.lifetime.start", ir_pointer, IR_LIST(memory));
}

// Calls take a copy, so that each lane keeps the index in a register. Nothing may change a loop's
// own index, but that of a whole construct may also serve as a variable between its loops.
static void pass_index_by_copy(const Scope *scope, Value index) {
  FOR_EACH_OF (user, ir_users(index)) {
    if (!unit_is_fortran() || !ir_is(user, LLVMCall) || marker_name(user) ||
        LLVMIsAIntrinsicInst(user))
      continue;
    Value *call = NULL;
    arrput(call, user);
    bool may_change = effects_may_write(effects_of(index, call));
    ir_before(user);
    Value copy = ir_alloca(LLVMGetAllocatedType(index));
    ir_store(ir_load(LLVMGetAllocatedType(index), index), copy);
    ir_replace_operand(user, index, copy);
    if (scope->construct->directive->kind == DIRECTIVE_LOOP || !may_change)
      continue;
    ir_after(user);
    ir_store(ir_load(LLVMGetAllocatedType(index), copy), index);
  }
}

// In Fortran the index is private to the thread that runs a `seq` loop, which may go on to read it,
// as after a search. In C it is private to the loop, and the original keeps its value.
static void leave_index(const Scope *scope, const Privatee *privatee, Value index) {
  Construct *loop = scope->construct;
  if (!unit_is_fortran() || !scope->exit || !construct_has(loop, CLAUSE_SEQ) ||
      loop->directive->combined || !reference_is_scalar_variable(&privatee->reference))
    return;
  ir_before(scope->exit);
  arrput(loop->index_results,
         ir_store(ir_load(LLVMGetAllocatedType(index), index), privatee->reference.address));
}

// What a marker's descriptor was made of is still there.
static bool is_dead(Value instruction) {
  FOR_EACH_OF (user, ir_users(instruction))
    if (!ir_is_pure(instruction) || !is_dead(user))
      return false;
  return ir_is_pure(instruction);
}

void privatize_drop_unread_indices(Construct *loop) {
  FOR_EACH (store, loop->index_results) {
    Value index = ir_address_of(store), last = LLVMGetOperand(store, 0);
    Construct *compute = construct_compute(loop);
    bool is_read = false;
    FOR_EACH_OF (user, compute                    ? span_users(construct_span(compute), index)
                       : LLVMIsAAllocaInst(index) ? ir_users(index)
                                                  : NULL)
      is_read |= !ir_is(user, LLVMStore) && !ir_is_annotation(user) && !is_dead(user);
    if (!is_read) {
      ir_erase(store);
      ir_erase(last);
    }
  }
}

static void make_private(Scope *scope, const Privatee *privatee) {
  bool is_index = privatee->reference.operand->implicit;
  // An index lives across iterations. Anything else starts afresh in each.
  Value start = scope->construct->body && !is_index ? scope->construct->body : scope->entry;
  // A local counts as the loop's own only if nothing outside the loop uses its address.
  bool is_direct = privatee->reference.kind == REFERENCE_OBJECT &&
                   (privatee->has_rest || privatee->section.first == ir_int64(0));
  ir_before(scope->entry);
  if (!LLVMIsAConstantInt(privatee->bytes) || (!is_direct && start != scope->entry)) {
    scope_substitute(scope, privatee, scope_release(scope, privatee_new_storage(privatee, scope)));
    return;
  }
  Value copy = privatee_new_variable(privatee);
  scope_substitute(scope, privatee, copy);
  if (is_index) {
    pass_index_by_copy(scope, copy);
    leave_index(scope, privatee, copy);
  } else if (!privatee_is_scalar(privatee)) {
    start_lifetime(copy, start);
  }
}

// Of an array, only the section is on the device.
static void make_firstprivate(Scope *scope, const Privatee *privatee, ptrdiff_t operand) {
  Construct *construct = scope->construct;
  ir_before(construct->begin);
  Value source = ir_call("accord_translate", ir_pointer, construct->handle,
                         ir_load(ir_i32, construct->slots[operand]));
  set_add(&construct->device_values, source);
  ir_before(scope->entry);
  Value copy = intrinsic_build(INTRINSIC_COPY_OF, ir_pointer,
                               ir_offset(source, privatee->section.first), privatee->bytes);
  intrinsic_raise_alignment(copy, privatee->alignment);
  scope_substitute(scope, privatee, scope_release(scope, copy));
}

// Flang gives the locals of a block construct the scope of the whole function.
static void scope_block_locals(const Scope *scope) {
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(scope->span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction)) {
      const Variable *variable = LLVMIsAAllocaInst(operand) ? variable_at(operand) : NULL;
      if (variable && variable->line && type_class(variable->type) != TYPE_NUMBER &&
          set_add(&seen, operand) && !span_has(scope->span, operand) &&
          construct_declares(scope->construct, variable) &&
          span_owns(scope->span, scope->construct, operand)) {
        bool is_inner = false;
        FOR_EACH (other, scope->construct->children)
          is_inner |=
              other->directive->kind == DIRECTIVE_LOOP && construct_declares(other, variable);
        if (!is_inner)
          start_lifetime(operand, scope->construct->body ? scope->construct->body : scope->entry);
      }
    }
}

// Leaves an empty block at each end of the construct, outside the span that is returned.
static Scope open_scope(Construct *construct) {
  Scope scope = {construct, construct_span(construct), NO_LOOP};
  scope.entry = ir_terminator(shim_split_edge(ir_block_of(construct->begin), scope.span.blocks[0]));
  LLVMInstructionSetDebugLoc(scope.entry, LLVMInstructionGetDebugLoc(construct->begin));
  if (construct->ends) {
    Block last = ir_block_of(construct->ends[0]);
    shim_split_block(construct->ends[0]);
    scope.exit = ir_terminator(last);
    LLVMInstructionSetDebugLoc(scope.exit, LLVMInstructionGetDebugLoc(construct->begin));
  }
  if (construct->directive->kind == DIRECTIVE_LOOP) {
    const Directive *routine =
        construct_compute(construct) ? NULL : routine_of(ir_function_of(scope.entry));
    ir_before(scope.entry);
    scope.token = intrinsic_build(INTRINSIC_LOOP, ir_i32, ir_int32(construct->directive->id),
                                  ir_int32(routine ? (int64_t)routine->id : -1));
  }
  return scope;
}

static void close_loop(const Scope *scope) {
  Construct *construct = scope->construct;
  if (construct->body) {
    ir_before(construct->body);
    intrinsic_build(INTRINSIC_BODY, ir_void, scope->token);
    ir_erase(construct->body);
  }
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->values); i++)
    if (construct->values[i])
      marker_erase(construct->values[i]);
  FOR_EACH (end, construct->ends)
    ir_erase(end);
  ir_erase(construct->open);
  ir_erase(construct->begin);
}

static void apply_clause(Scope *scope, ptrdiff_t operand) {
  Construct *construct = scope->construct;
  ClauseKind kind = construct_clause_of(construct, operand)->kind;
  Privatee privatee;
  // This is `local_init`, for which flang has made the copy.
  if (kind == CLAUSE_FIRSTPRIVATE && !construct_is_compute(construct))
    return;
  if (!privatee_describe(&privatee, construct, operand))
    return;
  if (kind == CLAUSE_REDUCTION) {
    reduction_clause_apply(scope, privatee);
  } else if (kind == CLAUSE_PRIVATE) {
    make_private(scope, &privatee);
  } else if (!construct->slots[operand] || type_is_closure(privatee.reference.type)) {
    set_add(&construct->firstprivates, privatee.reference.address);
  } else {
    make_firstprivate(scope, &privatee, operand);
  }
}

void privatize_construct(Construct *construct) {
  Scope scope = open_scope(construct);
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->operands); i++)
    if (construct->operands[i] && clause_is_private(construct_clause_of(construct, i)->kind)) {
      apply_clause(&scope, i);
      marker_erase(construct->operands[i]);
    }
  reduction_clauses_inherit(&scope);
  if (unit_is_fortran())
    scope_block_locals(&scope);
  if (construct->directive->kind == DIRECTIVE_LOOP)
    close_loop(&scope);
}
