// Gives routines with a variable number of arguments a fixed number, in device code.
//
// The front end has spelled out va_arg for x86-64, which reads from memory once the registers are
// used up. So the caller lays the arguments out as that memory and passes its address, and va_start
// says that the registers are used up.
#include "back/gpu/variadic.h"

#include <llvm-c/Target.h>

// The fields of a va_list, and the values that the first two end with.
enum { INTEGER_OFFSET = 0, REAL_OFFSET = 4, MEMORY_OFFSET = 8, LIST_BYTES = 24 };
enum { INTEGER_END = 48, REAL_END = 176, SLOT_BYTES = 8 };

static Type copied_type(Value call, unsigned number) {
  LLVMAttributeRef by_value =
      LLVMGetCallSiteEnumAttribute(call, number + 1, LLVMGetEnumAttributeKindForName("byval", 5));
  return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

static int64_t round_up(int64_t bytes, int64_t alignment) {
  return (bytes + alignment - 1) & -alignment;
}

static Value build_memory(Value call, unsigned first) {
  int64_t bytes = 0, widest = SLOT_BYTES, *offsets = NULL;
  for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++) {
    Type type = copied_type(call, i) ? copied_type(call, i) : LLVMTypeOf(LLVMGetOperand(call, i));
    int64_t alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(ir_module), type);
    widest = alignment > widest ? alignment : widest;
    arrput(offsets, round_up(bytes, alignment));
    bytes = round_up(arrlast(offsets) + ir_size_of(type), SLOT_BYTES);
  }
  Value memory = ir_alloca(LLVMArrayType2(ir_i8, bytes));
  LLVMSetAlignment(memory, widest);
  FOR_EACH (offset, offsets) {
    Value argument = LLVMGetOperand(call, first + offset_index),
          slot = ir_offset(memory, ir_int64(offset));
    Type copied = copied_type(call, first + offset_index);
    if (copied)
      ir_copy(slot, argument, ir_int64(ir_size_of(copied)));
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
    if (copied_type(call, i))
      LLVMAddCallSiteAttribute(
          replacement, i + 1,
          LLVMGetCallSiteEnumAttribute(call, i + 1, LLVMGetEnumAttributeKindForName("byval", 5)));
  ir_replace(call, replacement);
}

static void fix_list_operation(Value call, Value memory) {
  ir_before(call);
  if (ir_calls_intrinsic(call, "llvm.va_start")) {
    Value list = LLVMGetOperand(call, 0);
    ir_store(ir_int32(INTEGER_END), ir_offset(list, ir_int64(INTEGER_OFFSET)));
    ir_store(ir_int32(REAL_END), ir_offset(list, ir_int64(REAL_OFFSET)));
    ir_store(memory, ir_offset(list, ir_int64(MEMORY_OFFSET)));
  } else if (ir_calls_intrinsic(call, "llvm.va_copy")) {
    ir_copy(LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), ir_int64(LIST_BYTES));
  } else if (!ir_calls_intrinsic(call, "llvm.va_end")) {
    return;
  }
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
