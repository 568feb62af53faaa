// Which of a GPU's memories an address lies in, and what follows from that.
#include "back/gpu/spaces.h"

#include "back/device_code.h"
#include "back/lowering/lowering.h"
#include "middle/memory.h"

static bool is_space_cast(Value value) {
  return ir_is(value, LLVMAddrSpaceCast) ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast);
}

static bool is_copied_argument(Value value) {
  Value function = LLVMIsAArgument(value) ? LLVMGetParamParent(value) : NULL;
  for (unsigned i = 0; function && i < LLVMCountParams(function); i++)
    if (LLVMGetParam(function, i) == value)
      return ir_has_attribute(function, i + 1, "byval");
  return false;
}

static unsigned space_of_origin(Value origin) {
  if (is_space_cast(origin))
    return space_of(LLVMGetOperand(origin, 0));
  if (LLVMIsAAllocaInst(origin) || is_copied_argument(origin))
    return SPACE_LOCAL;
  return ir_calls(origin, CALL_SHARED) ? SPACE_SHARED : SPACE_GENERIC;
}

// What an address may be an offset from, through any choices.
static Value *origins_of(Value address) {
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
  FOR_EACH_OF (origin, space == SPACE_GENERIC ? origins_of(address) : NULL)
    space = origin_index == 0 || space == space_of_origin(origin) ? space_of_origin(origin)
                                                                  : SPACE_GENERIC;
  return space;
}

// ---- Global pointers ----

static bool only_accesses(Value user, Value address) {
  if (ir_address_of(user))
    return ir_address_of(user) == address &&
           (ir_is(user, LLVMLoad) || !ir_is(user, LLVMStore) || LLVMGetOperand(user, 0) != address);
  return ir_is(user, LLVMICmp) || ir_is_annotation(user) || LLVMIsAMemIntrinsic(user) ||
         ir_is(user, LLVMGetElementPtr) || ir_is(user, LLVMPHI) || ir_is(user, LLVMSelect) ||
         is_space_cast(user);
}

// A call may give the address of shared memory.
static bool may_be_private(Value address) {
  bool found = LLVMGetPointerAddressSpace(LLVMTypeOf(address)) > SPACE_GLOBAL;
  FOR_EACH_OF (origin, origins_of(address))
    found |= is_space_cast(origin)
                 ? may_be_private(LLVMGetOperand(origin, 0))
                 : ir_is(origin, LLVMCall) || space_of_origin(origin) != SPACE_GENERIC;
  return found;
}

static bool holds_private_address(Value operand) {
  if (ir_is_pointer(operand) && may_be_private(operand))
    return true;
  bool found = false;
  FOR_EACH_OF (part, LLVMIsAConstantExpr(operand) || LLVMIsAConstantStruct(operand) ||
                             LLVMIsAConstantVector(operand) || LLVMIsAConstantArray(operand)
                         ? ir_operands(operand)
                         : NULL)
    found |= holds_private_address(part);
  return found;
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
    if (ir_is(ir_terminator(ir_block_of(instruction)), LLVMUnreachable))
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

// No address in shared memory or a stack outlives its launch. So a pointer is global if it was in
// memory before the launch: a parameter, or one that the kernel cannot overwrite. So is any other
// in global memory, if the kernel stores no address of another kind.
void spaces_mark_global(Value kernel) {
  Value parameters = LLVMGetParam(kernel, 0), *pointers = NULL;
  bool trusts_all = !may_store_private_address(kernel);
  arrput(pointers, parameters);
  FOR_EACH (pointer, pointers)
    FOR_EACH_OF (user, memory_users(pointer))
      if (ir_is(user, LLVMLoad) && ir_is_pointer(user) &&
          memory_base(ir_address_of(user)) == pointer &&
          (trusts_all || pointer == parameters || ir_has_tag(user, "invariant.load")))
        arrput(pointers, user);
  Set *global = NULL;
  for (ptrdiff_t i = 1; i < arrlen(pointers); i++)
    set_add(&global, pointers[i]);
  FOR_EACH_OF (choice, ir_all_instructions(kernel))
    if (ir_is(choice, LLVMSelect) && ir_is_pointer(choice) && set_has(global, memory_base(choice)))
      arrput(pointers, choice);
  for (ptrdiff_t i = 1; i < arrlen(pointers); i++)
    mark_global(pointers[i]);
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
