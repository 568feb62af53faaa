// Computes subscripts from the 64-bit counters, rather than from their 32-bit truncations.
//
// An operation that cannot wrap gives the same number at any greater width. So an extension may
// move to the operands, and there it cancels a truncation that has lost nothing.
#include "back/lowering/widening.h"

enum { DEEPEST_SUBSCRIPT = 8 };

static bool is_exact_arithmetic(Value value) {
  return (ir_is(value, LLVMAdd) || ir_is(value, LLVMSub) || ir_is(value, LLVMMul)) &&
         LLVMGetNSW(value);
}

static bool is_exact_truncation(Value value) {
  return ir_is(value, LLVMTrunc) && shim_has_no_signed_wrap(value) &&
         LLVMTypeOf(LLVMGetOperand(value, 0)) == ir_i64;
}

static bool rests_on_counter(Value value, int depth) {
  return is_exact_truncation(value) || (is_exact_arithmetic(value) && depth < DEEPEST_SUBSCRIPT &&
                                        (rests_on_counter(LLVMGetOperand(value, 0), depth + 1) ||
                                         rests_on_counter(LLVMGetOperand(value, 1), depth + 1)));
}

static Value widen(Value value, int depth) {
  if (is_exact_truncation(value))
    return LLVMGetOperand(value, 0);
  if (!rests_on_counter(value, depth))
    return ir_resize(value, ir_i64);
  Value first = widen(LLVMGetOperand(value, 0), depth + 1),
        second = widen(LLVMGetOperand(value, 1), depth + 1);
  Value wide = LLVMBuildBinOp(ir_builder, LLVMGetInstructionOpcode(value), first, second, "");
  if (LLVMIsAInstruction(wide))
    LLVMSetNSW(wide, true);
  return wide;
}

void widening_apply(Value function, bool through_arithmetic) {
  FOR_EACH_OF (extension, ir_all_instructions(function)) {
    if (!ir_is(extension, LLVMSExt) || LLVMTypeOf(extension) != ir_i64)
      continue;
    Value narrow = LLVMGetOperand(extension, 0);
    if (is_exact_truncation(narrow) || (through_arithmetic && rests_on_counter(narrow, 0))) {
      ir_before(extension);
      ir_replace(extension, widen(narrow, 0));
    }
  }
}
