// Notes what flang has made for array expressions, while that can be told from the user's code.
//
// In flang's output the user's variables are in memory and have declarations. So memory that is
// indexed without either is a temporary, and a phi is a value that an intrinsic function carries.
#include "middle/array_syntax.h"

#include "middle/callees.h"
#include "middle/flang.h"
#include "middle/memory.h"
#include "middle/operators.h"

#include <llvm-c/DebugInfo.h>
#include <math.h>

// ---- Temporaries ----

// What `allocate` gets is reached only through its descriptor.
static bool is_indexed(Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is(user, LLVMGetElementPtr))
      return true;
  return false;
}

// The result of `maxloc` is one, with an element for each dimension.
static bool may_hold_subscripts(Value memory) {
  Type type = variable_storage_type(memory);
  return type && LLVMGetTypeKind(type) == LLVMArrayTypeKind && !flang_is_raw_storage(type) &&
         LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMIntegerTypeKind &&
         LLVMGetArrayLength2(type) <= ACCORD_MAX_RANK;
}

static void tag_temporaries(Value function) {
  Set *named = NULL;
  FOR_EACH_OF (variable, variables_declared_in(function))
    set_add(&named, ir_base_of(variable.value));
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if ((call_has(memory, CALLEE_ALLOCATES) || may_hold_subscripts(memory)) && is_indexed(memory) &&
        !set_has(named, memory))
      ir_tag(memory, TAG_TEMPORARY, NULL);
}

Value temporary_build(Value bytes) {
  Value temporary = ir_call_library("malloc", ir_pointer, IR_LIST(ir_max(bytes, ir_int64(1))));
  ir_tag(temporary, TAG_TEMPORARY, NULL);
  return temporary;
}

void temporary_build_release(Value temporary) {
  ir_call_library("free", ir_void, IR_LIST(temporary));
}

Value *temporaries_in(Value function) {
  Value *found = NULL;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_is(call, LLVMCall) && ir_has_tag(call, TAG_TEMPORARY))
      arrput(found, call);
  return found;
}

static Metadata call_site_of(Value instruction) {
  Metadata location = LLVMInstructionGetDebugLoc(instruction);
  return location ? LLVMDILocationGetInlinedAt(location) : NULL;
}

static bool is_direct_access(Value user, Value temporary) {
  return (ir_is(user, LLVMLoad) || ir_is(user, LLVMStore)) && !LLVMIsAtomic(user) &&
         !memory_user_leaks(user, temporary) && ir_base_of(ir_address_of(user)) == temporary;
}

Value *temporary_accesses(Value temporary) {
  Value *accesses = NULL;
  FOR_EACH_OF (user, memory_users(temporary)) {
    if (call_has(user, CALLEE_FREES) && LLVMGetOperand(user, 0) == temporary)
      continue;
    if (!is_direct_access(user, temporary) || call_site_of(user) != call_site_of(temporary))
      return NULL;
    arrput(accesses, user);
  }
  return accesses;
}

// ---- The start of a search ----
//
// Unless there is a mask, flang starts from the first element, or from a constant if there is none.
// Its loop then visits that element again, so a value that loses to any other serves as well. The
// host then has nothing to read before the launch, and a temporary is read only by the loop.

static bool is_step(Value user, Value running) {
  if (call_has(user, CALLEE_MAXIMUM) || call_has(user, CALLEE_MINIMUM))
    return true;
  return ir_operand_if(user, LLVMSelect, 2) == running;
}

// The step that a phi comes to through others, and that leads back to them; or null. `web` gets it
// and all those phis.
static Value find_step(Value start, Set **web) {
  Value *phis = NULL;
  set_add(web, start);
  arrput(phis, start);
  FOR_EACH (phi, phis)
    FOR_EACH_OF (user, ir_users(phi))
      if (ir_is(user, LLVMPHI) && set_add(web, user))
        arrput(phis, user);
  FOR_EACH (phi, phis)
    FOR_EACH_OF (step, ir_users(phi))
      FOR_EACH_OF (next, ir_users(step))
        if (is_step(step, phi) && set_has(*web, next) && set_add(web, step))
          return step;
  return NULL;
}

static Value worst_number(Value step, Value if_empty) {
  Type type = LLVMTypeOf(step);
  if (flang_exceeds_or_replaces_nan(ir_operand_if(step, LLVMSelect, 0)))
    return LLVMConstReal(type, NAN);
  if (ir_is_integer(step))
    return if_empty;
  LLVMBool loses_digits;
  bool is_maximum = LLVMConstRealGetDouble(if_empty, &loses_digits) < 0;
  return reduction_identity(reduction_code(is_maximum ? REDUCTION_MAX : REDUCTION_MIN, NUMBER_REAL),
                            type);
}

// A subscript goes through such phis too, but starts from 0 or 1.
static bool is_far_end(Value value) {
  if (!LLVMIsAConstantInt(value))
    return LLVMIsAConstantFP(value);
  Type type = LLVMTypeOf(value);
  return ir_width_of(value) > 1 &&
         (value == reduction_identity(reduction_code(REDUCTION_MAX, NUMBER_SIGNED), type) ||
          value == reduction_identity(reduction_code(REDUCTION_MIN, NUMBER_SIGNED), type));
}

static void forget_first_element(Value start) {
  Value if_empty = NULL;
  Set *web = NULL;
  FOR_EACH_OF (operand, ir_operands(start))
    if (is_far_end(operand))
      if_empty = operand;
  Value step = if_empty ? find_step(start, &web) : NULL;
  FOR_EACH_OF (first, ir_operands(start))
    if (step && LLVMIsAInstruction(first) && !set_has(web, first))
      LLVMSetOperand(start, first_index, worst_number(step, if_empty));
}

void array_syntax_prepare(void) {
  FOR_EACH_OF (function, ir_functions()) {
    tag_temporaries(function);
    FOR_EACH_OF (instruction, ir_all_instructions(function))
      if (ir_is(instruction, LLVMPHI))
        forget_first_element(instruction);
  }
}
