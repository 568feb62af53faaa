// Who calls whom in the current module.
#include "back/calls.h"

Value *calls_of(const char *name) {
  Value function = LLVMGetNamedFunction(ir_module, name);
  return function ? ir_users(function) : NULL;
}

Value *calls_reach(Value *roots) {
  Value *reached = NULL;
  Set *seen = NULL;
  FOR_EACH (root, roots)
    if (set_add(&seen, root))
      arrput(reached, root);
  FOR_EACH (function, reached)
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      Value callee = ir_callee(call);
      if (callee && !LLVMIsDeclaration(callee) && set_add(&seen, callee))
        arrput(reached, callee);
    }
  hmfree(seen);
  return reached;
}

Value *calls_reach_from(Value root) {
  Value *roots = NULL;
  arrput(roots, root);
  return calls_reach(roots);
}

unsigned call_argument_alignment(Value call, unsigned position) {
  LLVMAttributeRef attribute =
      LLVMGetCallSiteEnumAttribute(call, position + 1, ir_attribute_kind("align"));
  return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}
