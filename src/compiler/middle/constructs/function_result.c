// Flang lets a function build an array result in the variable that the caller assigns it to. The
// present table would then take the result for that variable, so the result is built apart and
// copied there on return.
#include "middle/constructs/function_result.h"

#include "middle/constructs/construct.h"

static void find_result(void *result, const ShimVariable *found) {
  if (found->declared && !found->is_argument && LLVMIsAArgument(found->value) &&
      found->value == LLVMGetFirstParam(LLVMGetParamParent(found->value)) &&
      !((ShimVariable *)result)->value)
    *(ShimVariable *)result = *found;
}

static void find_dummy(void *result, const ShimVariable *found) {
  if (found->is_argument && found->value == ((ShimVariable *)result)->value)
    ((ShimVariable *)result)->value = NULL;
}

// No such function can run on the device.
static bool reaches_host_directive(Value function) {
  Value *reached = NULL;
  Set *seen = NULL;
  arrput(reached, function);
  FOR_EACH (next, reached) {
    if (function_has_host_directives(next))
      return true;
    FOR_EACH_OF (call, ir_all_instructions(next))
      if (ir_callee(call) && !LLVMIsDeclaration(ir_callee(call)) && set_add(&seen, ir_callee(call)))
        arrput(reached, ir_callee(call));
  }
  return false;
}

void function_result_separate(Value function) {
  ShimVariable result = {0};
  if (unit_is_fortran()) {
    shim_visit_variables(function, find_result, &result);
    shim_visit_variables(function, find_dummy, &result);
  }
  if (!result.value || type_class(result.type) != TYPE_ARRAY || !reaches_host_directive(function))
    return;
  variables_read(function);
  ir_before(result.position);
  Value bytes = variable_build_bytes(result.value, result.type);
  variables_drop(function);
  if (!bytes)
    return;
  Value own = ir_call_library("malloc", ir_pointer, IR_LIST(ir_max(bytes, ir_int64(1))));
  LLVMReplaceAllUsesWith(result.value, own);
  // The caller has given components their default values.
  ir_copy(own, result.value, bytes);
  FOR_EACH_OF (block, ir_blocks(function))
    if (ir_is(ir_terminator(block), LLVMRet)) {
      ir_at_end(block);
      ir_copy(result.value, own, bytes);
      ir_call_library("free", ir_void, IR_LIST(own));
    }
}
