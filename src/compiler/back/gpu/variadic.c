// Gives routines with a variable number of arguments a fixed number, in device code.
//
// The front end has spelled out va_arg for the host, which reads from memory once the registers are
// used up. So the caller lays the arguments out as that memory and passes its address, and va_start
// says that the registers are used up.
#include "back/gpu/variadic.h"

#include "back/x86_64.h"

#include <llvm-c/Target.h>
#include <sys/param.h>

static LLVMAttributeRef by_value_attribute(Value call, unsigned number) {
  return LLVMGetCallSiteEnumAttribute(call, number + 1, ir_attribute_kind("byval"));
}

// Of what the callee gets: an argument that is passed by value comes as an address.
static Type passed_type(Value call, unsigned number) {
  if (by_value_attribute(call, number))
    return LLVMGetTypeAttributeValue(by_value_attribute(call, number));
  return LLVMTypeOf(LLVMGetOperand(call, number));
}

static Value build_memory(Value call, unsigned first) {
  int64_t bytes = 0, widest = X86_64_SLOT_BYTES, *offsets = NULL;
  for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++) {
    Type type = passed_type(call, i);
    int64_t alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(ir_module), type);
    widest = MAX(widest, alignment);
    arrput(offsets, roundup(bytes, alignment));
    bytes = roundup(arrlast(offsets) + ir_size_of(type), X86_64_SLOT_BYTES);
  }
  Value memory = ir_alloca(LLVMArrayType2(ir_i8, bytes));
  LLVMSetAlignment(memory, widest);
  FOR_EACH (offset, offsets) {
    unsigned number = first + offset_index;
    Value argument = LLVMGetOperand(call, number), slot = ir_offset(memory, ir_int64(offset));
    if (by_value_attribute(call, number))
      ir_copy(slot, argument, ir_int64(ir_size_of(passed_type(call, number))));
    else
      ir_store(argument, slot);
  }
  return memory;
}

static void fix_call(Value call, Value fixed) {
  unsigned count = LLVMCountParams(fixed) - 1;
  Value *arguments = ir_operands(call);
  ir_before(call);
  arguments[count] = build_memory(call, count);
  Value replacement = ir_call_function(fixed, arguments, count + 1);
  for (unsigned i = 0; i < count; i++)
    if (by_value_attribute(call, i))
      LLVMAddCallSiteAttribute(replacement, i + 1, by_value_attribute(call, i));
  ir_replace(call, replacement);
}

static void fix_list_operation(Value call, Value memory) {
  ir_before(call);
  if (ir_calls_intrinsic(call, "llvm.va_start"))
    x86_64_start_list(LLVMGetOperand(call, 0), memory);
  else if (ir_calls_intrinsic(call, "llvm.va_copy"))
    x86_64_copy_list(LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
  else if (!ir_calls_intrinsic(call, "llvm.va_end"))
    return;
  ir_erase(call);
}

static void fix_routine(Value routine) {
  unsigned count = LLVMCountParams(routine);
  Type type = LLVMGlobalGetValueType(routine), *types = arena_allocate((count + 1) * sizeof(Type));
  LLVMGetParamTypes(type, types);
  types[count] = ir_pointer;
  const char *name = arena_format("%s", ir_name(routine));
  ir_rename(routine, "");
  Value fixed = LLVMAddFunction(ir_module, name,
                                LLVMFunctionType(LLVMGetReturnType(type), types, count + 1, false));
  shim_copy_attributes(fixed, routine);
  LLVMSetLinkage(fixed, LLVMGetLinkage(routine));
  ir_move_body(fixed, routine);
  for (unsigned i = 0; i < count; i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(routine, i), LLVMGetParam(fixed, i));
  FOR_EACH_OF (call, ir_all_instructions(fixed))
    fix_list_operation(call, LLVMGetParam(fixed, count));
  FOR_EACH_OF (call, ir_users(routine))
    if (ir_callee(call) == routine)
      fix_call(call, fixed);
  LLVMReplaceAllUsesWith(routine, fixed);
  LLVMDeleteFunction(routine);
}

// A declaration with no prototype, `int f()`, is variadic only in form.
void variadic_fix(Value routine) {
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(routine)) &&
      (LLVMCountParams(routine) || !LLVMIsDeclaration(routine))) {
    fix_routine(routine);
    return;
  }
  FOR_EACH_OF (call, ir_all_instructions(routine))
    fix_list_operation(call, NULL);
}
