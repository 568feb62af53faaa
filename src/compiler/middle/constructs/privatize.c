// Gives the variables in private, firstprivate and reduction clauses their own storage.
//
// Every use of a variable in a construct starts from the variable's own address there
// (shared_addresses.c), so to replace that address within the span redirects them all. Constructs
// are taken from the outside in. The operand markers of an inner one lie in the outer one's span,
// so they already name the outer copy, which is just what the inner clause means by its original.
// The code that sets a copy up and folds it back lies in blocks around the span, where the original
// is still meant.
//
// Nothing here decides how many copies there are, since loops are not scheduled yet. A copy is a
// local that only the construct uses, or storage that names the loop's token. The lowering gives
// one to whatever runs an iteration.
#include "middle/constructs/privatize.h"

#include "middle/constructs/reduction_clause.h"
#include "middle/effects.h"
#include "middle/intrinsics.h"
#include "middle/markers.h"
#include "middle/routines.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

// What is private starts afresh in each iteration of a loop.
static Value start_of_iteration(const Privatizer *privatizer) {
  return privatizer->construct->body ? privatizer->construct->body : privatizer->entry;
}

static void start_lifetime(Value memory, Value position) {
  ir_before(position);
  ir_intrinsic("llvm.lifetime.start", ir_pointer, IR_LIST(memory));
}

// Calls take a copy, so that each lane keeps the index in a register. Nothing may change a loop's
// own index, but that of a whole construct may also serve as a variable between its loops.
static void pass_index_by_copy(const Privatizer *privatizer, Value index) {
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
    if (privatizer->construct->directive->kind == DIRECTIVE_LOOP || !may_change)
      continue;
    ir_after(user);
    ir_store(ir_load(LLVMGetAllocatedType(index), copy), index);
  }
}

// In Fortran the index is private to the thread that runs a `seq` loop, which may go on to read it,
// as after a search. In C it is private to the loop, and the original keeps its value.
static void leave_index(const Privatizer *privatizer, const Privatee *privatee, Value index) {
  Construct *loop = privatizer->construct;
  if (!unit_is_fortran() || !privatizer->exit || !construct_has(loop, CLAUSE_SEQ) ||
      loop->directive->combined || !reference_is_scalar_variable(&privatee->reference))
    return;
  ir_before(privatizer->exit);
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

// Those that could see what a loop leaves in its index. A value that is left in a compute construct
// does not outlast it, and a routine's loop keeps only what it leaves in a local.
static Value *later_users(Construct *loop, Value index) {
  Construct *compute = construct_compute(loop);
  if (compute)
    return span_users(construct_span(compute), index);
  if (LLVMIsAAllocaInst(index))
    return ir_users(index);
  return NULL;
}

void privatize_drop_unread_indices(Construct *loop) {
  FOR_EACH (store, loop->index_results) {
    Value last = LLVMGetOperand(store, 0);
    bool is_read = false;
    FOR_EACH_OF (user, later_users(loop, ir_address_of(store)))
      is_read |= !ir_is(user, LLVMStore) && !ir_is_annotation(user) && !is_dead(user);
    if (!is_read) {
      ir_erase(store);
      ir_erase(last);
    }
  }
}

static void make_private(Privatizer *privatizer, const Privatee *privatee) {
  bool is_index = privatee->reference.operand->implicit;
  // An index lives across iterations.
  Value start = is_index ? privatizer->entry : start_of_iteration(privatizer);
  // A local counts as the loop's own only if nothing outside the loop uses its address.
  bool is_direct = privatee->reference.kind == REFERENCE_OBJECT &&
                   (privatee->has_rest || privatee->section.first == ir_int64(0));
  ir_before(privatizer->entry);
  if (!LLVMIsAConstantInt(privatee->bytes) || (!is_direct && start != privatizer->entry)) {
    privatizer_substitute(
        privatizer, privatee,
        privatizer_release(privatizer, privatee_new_storage(privatee, privatizer)));
    return;
  }
  Value copy = privatee_new_variable(privatee);
  privatizer_substitute(privatizer, privatee, copy);
  if (is_index) {
    pass_index_by_copy(privatizer, copy);
    leave_index(privatizer, privatee, copy);
  } else if (!privatee_is_scalar(privatee)) {
    start_lifetime(copy, start);
  }
}

// Of an array, only the section is on the device.
static void make_firstprivate(Privatizer *privatizer, const Privatee *privatee, ptrdiff_t operand) {
  Construct *construct = privatizer->construct;
  assert(construct->handle);
  ir_before(construct->begin);
  Value source = ir_call("accord_translate", ir_pointer, construct->handle,
                         ir_load(ir_i32, construct->slots[operand]));
  set_add(&construct->device_values, source);
  ir_before(privatizer->entry);
  Value copy = intrinsic_build(INTRINSIC_COPY_OF, ir_pointer,
                               ir_offset(source, privatee->section.first), privatee->bytes);
  intrinsic_raise_alignment(copy, privatee->alignment);
  privatizer_substitute(privatizer, privatee, privatizer_release(privatizer, copy));
}

static bool is_declared_in_inner_loop(const Construct *construct, const Variable *variable) {
  FOR_EACH (child, construct->children)
    if (child->directive->kind == DIRECTIVE_LOOP && construct_declares(child, variable))
      return true;
  return false;
}

static bool is_block_local(const Privatizer *privatizer, Value memory) {
  const Construct *construct = privatizer->construct;
  const Variable *variable = variable_at(memory);
  return variable && variable->line && type_class(variable->type) != TYPE_NUMBER &&
         !span_has(privatizer->span, memory) && construct_declares(construct, variable) &&
         span_owns(privatizer->span, construct, memory) &&
         !is_declared_in_inner_loop(construct, variable);
}

// Flang gives the locals of a block construct the scope of the whole function.
static void start_block_locals(const Privatizer *privatizer) {
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(privatizer->span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAAllocaInst(operand) && set_add(&seen, operand) &&
          is_block_local(privatizer, operand))
        start_lifetime(operand, start_of_iteration(privatizer));
}

// The id of the routine directive that an orphaned loop stands under, or -1.
static int64_t routine_id(Construct *loop) {
  if (construct_compute(loop))
    return -1;
  const Directive *routine = routine_of(ir_function_of(loop->begin));
  return routine ? (int64_t)routine->id : -1;
}

// Leaves an empty block at each end of the construct, outside the span that is returned.
static Privatizer start_privatizer(Construct *construct) {
  Privatizer privatizer = {construct, construct_span(construct), NO_LOOP};
  privatizer.entry = construct_make_entry(construct, privatizer.span);
  privatizer.exit = construct_make_exit(construct);
  LLVMInstructionSetDebugLoc(privatizer.entry, LLVMInstructionGetDebugLoc(construct->begin));
  if (privatizer.exit)
    LLVMInstructionSetDebugLoc(privatizer.exit, LLVMInstructionGetDebugLoc(construct->begin));
  if (construct->directive->kind == DIRECTIVE_LOOP) {
    ir_before(privatizer.entry);
    privatizer.token = intrinsic_build(INTRINSIC_LOOP, ir_i32, ir_int32(construct->directive->id),
                                       ir_int32(routine_id(construct)));
  }
  return privatizer;
}

static void close_loop(const Privatizer *privatizer) {
  Construct *construct = privatizer->construct;
  if (construct->body) {
    ir_before(construct->body);
    intrinsic_build(INTRINSIC_BODY, ir_void, privatizer->token);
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

static void apply_clause(Privatizer *privatizer, ptrdiff_t operand) {
  Construct *construct = privatizer->construct;
  ClauseKind kind = construct_clause_of(construct, operand)->kind;
  Privatee privatee;
  // This is `local_init`, for which flang has made the copy.
  if (kind == CLAUSE_FIRSTPRIVATE && !construct_is_compute(construct))
    return;
  if (!privatee_describe(&privatee, construct, operand))
    return;
  if (kind == CLAUSE_REDUCTION) {
    reduction_clause_apply(privatizer, privatee);
  } else if (kind == CLAUSE_PRIVATE) {
    make_private(privatizer, &privatee);
  } else if (!construct->slots[operand] || type_is_closure(privatee.reference.type)) {
    set_add(&construct->firstprivates, privatee.reference.address);
  } else {
    make_firstprivate(privatizer, &privatee, operand);
  }
}

void privatize_construct(Construct *construct) {
  assert(construct->directive->kind == DIRECTIVE_LOOP ||
         (construct_is_compute(construct) && construct->enter));
  Privatizer privatizer = start_privatizer(construct);
  for (ptrdiff_t i = 0; i < arrlen(construct->directive->operands); i++)
    if (construct->operands[i] && clause_is_private(construct_clause_of(construct, i)->kind)) {
      apply_clause(&privatizer, i);
      marker_erase(construct->operands[i]);
    }
  reduction_clauses_inherit(&privatizer);
  if (unit_is_fortran())
    start_block_locals(&privatizer);
  if (construct->directive->kind == DIRECTIVE_LOOP)
    close_loop(&privatizer);
}
