// Which of a GPU's memories an address lies in, and what follows from that.
#include "back/gpu/spaces.h"

#include "back/device_code.h"
#include "back/lowering/lowering.h"
#include "middle/memory.h"

#include <assert.h>

static bool is_space_cast(Value value) {
  return ir_is(value, LLVMAddrSpaceCast) ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast);
}

static unsigned space_of_origin(Value origin) {
  if (is_space_cast(origin))
    return space_of(LLVMGetOperand(origin, 0));
  if (LLVMIsAAllocaInst(origin) || ir_parameter_has(origin, "byval"))
    return SPACE_LOCAL;
  return ir_calls(origin, CALL_SHARED) ? SPACE_SHARED : SPACE_GENERIC;
}

Value *origins_of(Value address) {
  Value *pending = NULL, *origins = NULL;
  Set *seen = NULL;
  arrput(pending, ir_base_of(address));
  FOR_EACH (next, pending) {
    if (!set_add(&seen, next) || LLVMIsNull(next) || LLVMIsUndef(next))
      continue;
    if (!ir_is(next, LLVMPHI) && !ir_is(next, LLVMSelect))
      arrput(origins, next);
    else
      FOR_EACH_OF (operand, ir_operands(next))
        if (ir_is_pointer(operand))
          arrput(pending, ir_base_of(operand));
  }
  arrfree(pending);
  hmfree(seen);
  return origins;
}

unsigned space_of(Value address) {
  unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(address));
  if (space != SPACE_GENERIC)
    return space;
  FOR_EACH_OF (origin, origins_of(address))
    if (origin_index == 0)
      space = space_of_origin(origin);
    else if (space != space_of_origin(origin))
      return SPACE_GENERIC;
  return space;
}

// ---- Global pointers ----
//
// An address is private if it lies in shared memory or in a stack, and otherwise global. No private
// address outlives its launch. So a pointer is global if it was in memory before the launch: a
// parameter, or one that a read-only load gives.
//
// Any other pointer that is loaded from global memory is global too, if the kernel lets no private
// address get into memory. That is so if all it does with such addresses is to access, compare,
// offset and choose among them, and it calls no routine that could store its own. Every lane runs
// this same code, so none can have stored one.

static bool only_accesses(Value user, Value address) {
  if (ir_address_of(user))
    return ir_address_of(user) == address &&
           (!ir_is(user, LLVMStore) || LLVMGetOperand(user, 0) != address);
  return ir_is(user, LLVMICmp) || ir_is_annotation(user) || LLVMIsAMemIntrinsic(user) ||
         ir_is(user, LLVMGetElementPtr) || ir_is_choice(user) || is_space_cast(user);
}

// A call may give the address of shared memory.
static bool may_be_private(Value address) {
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)) > SPACE_GLOBAL)
    return true;
  FOR_EACH_OF (origin, origins_of(address))
    if (is_space_cast(origin)) {
      if (may_be_private(LLVMGetOperand(origin, 0)))
        return true;
    } else if (ir_is(origin, LLVMCall) || space_of_origin(origin) != SPACE_GENERIC) {
      return true;
    }
  return false;
}

static bool is_compound_constant(Value value) {
  return LLVMIsAConstantExpr(value) || LLVMIsAConstantStruct(value) ||
         LLVMIsAConstantVector(value) || LLVMIsAConstantArray(value);
}

static bool holds_private_address(Value operand) {
  if (ir_is_pointer(operand) && may_be_private(operand))
    return true;
  if (is_compound_constant(operand))
    FOR_EACH_OF (part, ir_operands(operand))
      if (holds_private_address(part))
        return true;
  return false;
}

// A routine may have shared memory of its own. The primitives and the driver's routines have none.
static bool calls_routine(Value instruction) {
  Value callee = ir_callee(instruction);
  return callee && (!LLVMIsDeclaration(callee) || device_code_is_import(callee)) &&
         shim_has_effects(instruction);
}

// Whether an address in shared memory or a stack can get into memory. Nothing is read after a call
// that does not return.
static bool may_store_private_address(Value kernel) {
  FOR_EACH_OF (instruction, ir_all_instructions(kernel)) {
    if (ir_block_stops(ir_block_of(instruction)))
      continue;
    if (calls_routine(instruction))
      return true;
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (holds_private_address(operand) && !only_accesses(instruction, operand))
        return true;
  }
  return false;
}

static void mark_global(Value pointer) {
  Value *users = ir_users(pointer);
  ir_after(pointer);
  Value global = LLVMBuildAddrSpaceCast(ir_builder, pointer,
                                        LLVMPointerTypeInContext(ir_context, SPACE_GLOBAL), "");
  Value generic = LLVMBuildAddrSpaceCast(ir_builder, global, ir_pointer, "");
  FOR_EACH (user, users)
    ir_replace_operand(user, pointer, generic);
}

static Value *pointers_loaded_through(Value pointer) {
  Value *loads = NULL;
  FOR_EACH_OF (user, memory_users(pointer))
    if (ir_is(user, LLVMLoad) && ir_is_pointer(user) && memory_base(ir_address_of(user)) == pointer)
      arrput(loads, user);
  return loads;
}

void spaces_mark_global(Value kernel) {
  assert(LLVMCountParams(kernel) == 1);
  bool trusts_all = !may_store_private_address(kernel);
  Value *pointers = pointers_loaded_through(LLVMGetParam(kernel, 0));
  Set *global = NULL;
  FOR_EACH (pointer, pointers) {
    set_add(&global, pointer);
    FOR_EACH_OF (load, pointers_loaded_through(pointer))
      if (trusts_all || ir_is_read_only_load(load))
        arrput(pointers, load);
  }
  FOR_EACH_OF (choice, ir_all_instructions(kernel))
    if (ir_is(choice, LLVMSelect) && ir_is_pointer(choice) && set_has(global, memory_base(choice)))
      arrput(pointers, choice);
  FOR_EACH (pointer, pointers)
    mark_global(pointer);
}

// ---- Atomics ----

// No other lane can reach a lane's stack, so an ordinary operation on it is atomic.
static void guard_atomic(Value atomic) {
  unsigned space = space_of(ir_address_of(atomic));
  if (space == SPACE_LOCAL)
    shim_lower_atomic(atomic);
  if (space != SPACE_GENERIC)
    return;
  ir_before(atomic);
  Value stand_in =
      ir_begin_alternative(atomic, ir_call("accord_is_in_stack", ir_i1, ir_address_of(atomic)));
  Value ordinary = ir_clone(atomic);
  if (stand_in)
    ir_replace(stand_in, ordinary);
  shim_lower_atomic(ordinary);
}

void spaces_guard_atomics(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_address_of(instruction) && LLVMIsAtomic(instruction))
      guard_atomic(instruction);
}
