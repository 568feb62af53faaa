// Has each launch choose between a kernel and its copies.
#include "back/tiling/choice.h"

#include "middle/kernels/versions.h"

#include <assert.h>

// The version for the CPU is never called itself, and has a call only to get the parameter.
Value choice_add_argument(Kernel *copy, Value argument) {
  Value *more = NULL;
  arrput(more, argument);
  ir_before(copy->call);
  copy->for_cpu->call = ir_clone(copy->call);
  kernel_add_arguments(copy->for_cpu, more);
  ir_erase(copy->for_cpu->call);
  kernel_add_arguments(copy, more);
  return LLVMGetLastParam(copy->function);
}

// The call waits for nothing, and may be dropped.
static void guess(const Region *region, Value load) {
  Type type = LLVMTypeOf(load);
  const Capture *capture = region_capture_of(region, memory_base(ir_address_of(load)));
  ir_before(load);
  Value number =
      ir_call("accord_guess_device", ir_i64, region->handle.parameter, ir_address_of(load),
              ir_int64(ir_size_of(type)), ir_int32(capture && capture->kind == CAPTURE_OBJECT));
  ir_make_pure(number);
  ir_replace(load, ir_is_pointer(load) ? LLVMBuildIntToPtr(ir_builder, number, type, "")
                                       : ir_resize(number, type));
}

Value choice_build_on_host(const Kernel *kernel, Value value) {
  ir_before(kernel->call);
  Value mark = ir_freeze(ir_int32(0));
  Value result = ir_freeze(ir_rebuild(value, kernel->call));
  Value *loads = NULL;
  for (Value next = mark; next != result; next = LLVMGetNextInstruction(next))
    if (ir_is(next, LLVMLoad))
      arrput(loads, next);
  FOR_EACH (load, loads)
    guess(kernel->region, load);
  value = LLVMGetOperand(result, 0);
  ir_erase(mark);
  ir_erase(result);
  ir_before(kernel->call);
  return value;
}

// A call that is never made says which argument stands for which.
Value choice_build_in(const Kernel *copy, Value value) {
  unsigned count = LLVMCountParams(copy->function);
  Value *arguments = arena_allocate((count + 1) * sizeof(Value));
  LLVMGetParams(copy->function, arguments);
  ir_before(copy->nests[0].share);
  Value call = ir_call_function(copy->function, arguments, count), own = ir_rebuild(value, call);
  ir_erase(call);
  return own;
}

void choice_end_early(const Kernel *copy, Value condition) {
  ir_before(copy->nests[0].share);
  ir_begin_if(condition);
  ir_end_with_return();
}

void choice_call_instead(const Kernel *kernel, Value condition, Kernel **copies) {
  assert(LLVMTypeOf(kernel->call) == ir_void);
  ir_begin_alternative(kernel->call, condition);
  FOR_EACH (copy, copies) {
    copy->call = ir_clone(kernel->call);
    shim_set_callee(copy->call, copy->function);
  }
}
