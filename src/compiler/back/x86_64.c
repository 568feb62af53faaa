// All that the back end knows of the host's processor, but for the constants in abi/machine.h.
#include "back/x86_64.h"

#include "abi/machine.h"

// A va_list of the System V ABI. The first two are offsets into the saved registers.
typedef struct ArgumentList {
  uint32_t next_integer, next_real;
  void *memory, *registers;
} ArgumentList;

// Six registers for integers are saved, and then eight vector registers.
enum { END_OF_INTEGERS = 6 * 8, END_OF_REALS = END_OF_INTEGERS + 8 * 16 };

bool x86_64_is_extended(Type type) {
  return LLVMGetTypeKind(type) == LLVMX86_FP80TypeKind;
}

const char *x86_64_feature_of(Value instruction) {
  if (ir_callee(instruction) && shim_is_target_intrinsic(ir_callee(instruction)))
    return "x86 intrinsics";
  bool is_extended = x86_64_is_extended(LLVMTypeOf(instruction));
  FOR_EACH_OF (operand, ir_operands(instruction))
    is_extended |= x86_64_is_extended(LLVMTypeOf(operand));
  return is_extended ? "extended precision" : NULL;
}

bool x86_64_is_plain(Value function) {
  const char *processor = ir_text_attribute(function, "target-cpu");
  return processor && text_equals(processor, ACCORD_PLAIN_PROCESSOR);
}

void x86_64_widen(Value function, bool may_fuse) {
  ir_set_text_attribute(function, "target-cpu", ACCORD_WIDE_PROCESSOR);
  if (!may_fuse)
    ir_set_text_attribute(function, "target-features", "-fma");
}

void x86_64_forget_processor(Value function) {
  ir_set_text_attribute(function, "target-cpu", NULL);
  ir_set_text_attribute(function, "target-features", NULL);
  ir_set_text_attribute(function, "tune-cpu", NULL);
}

void x86_64_start_list(Value list, Value memory) {
  ir_store(ir_int32(END_OF_INTEGERS),
           ir_offset(list, ir_int64(offsetof(ArgumentList, next_integer))));
  ir_store(ir_int32(END_OF_REALS), ir_offset(list, ir_int64(offsetof(ArgumentList, next_real))));
  ir_store(memory, ir_offset(list, ir_int64(offsetof(ArgumentList, memory))));
}

void x86_64_copy_list(Value to, Value from) {
  ir_copy(to, from, ir_int64(sizeof(ArgumentList)));
}
