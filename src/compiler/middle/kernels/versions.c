// Makes further versions of a kernel, and passes them values of the host's.
#include "middle/kernels/versions.h"

Kernel *kernel_copy(const Kernel *kernel) {
  ShimClone *clone = shim_clone_function(kernel->function);
  Kernel *copy = ARENA_NEW(Kernel);
  *copy = *kernel;
  copy->function = shim_cloned(clone, kernel->function);
  copy->nests = nests_cloned(kernel->nests, clone);
  shim_drop_clone_map(clone);
  return copy;
}

Kernel *kernel_add_alternative(const Kernel *kernel, Value condition) {
  Kernel *copy = kernel_copy(kernel);
  Value result = ir_begin_alternative(kernel->call, condition);
  copy->call = ir_clone(kernel->call);
  shim_set_callee(copy->call, copy->function);
  if (result)
    ir_replace(result, copy->call);
  return copy;
}

static Value with_parameters_for(Value function, Value *arguments) {
  Type *types = NULL;
  FOR_EACH (argument, arguments)
    arrput(types, LLVMTypeOf(argument));
  Type result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  Value wider = LLVMAddFunction(ir_module, ir_name(function),
                                LLVMFunctionType(result, types, arrlen(types), false));
  shim_copy_attributes(wider, function);
  ir_make_internal(wider);
  ir_move_body(wider, function);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(wider, i));
  return wider;
}

void kernel_add_arguments(Kernel *kernel, Value *more) {
  Value call = kernel->call, function = kernel->function, *arguments = ir_operands(call);
  arrsetlen(arguments, LLVMGetNumArgOperands(call));
  FOR_EACH (argument, more)
    arrput(arguments, argument);
  kernel->function = with_parameters_for(function, arguments);
  ir_before(call);
  kernel->call = ir_call_function(kernel->function, arguments, arrlen(arguments));
  ir_tag(kernel->call, TAG_HOST, NULL);
  ir_replace(call, kernel->call);
  LLVMDeleteFunction(function);
}
