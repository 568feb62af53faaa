// When integer arithmetic cannot wrap, and division that cannot fault.
#include "middle/loops/arithmetic.h"

#include "middle/intrinsics.h"
#include "middle/unit.h"

bool loop_keeps_sign(Value operation) {
  if (ir_is(operation, LLVMZExt))
    return false;
  // A Fortran program must not overflow, though flang marks only some operations so.
  if (unit_is_fortran() || ir_is(operation, LLVMSExt))
    return true;
  return ir_is(operation, LLVMTrunc) ? shim_has_no_signed_wrap(operation) : LLVMGetNSW(operation);
}

Value build_safe_division(LLVMOpcode opcode, Value dividend, Value divisor) {
  if (divisor == ir_int64(1) && (opcode == LLVMUDiv || opcode == LLVMSDiv))
    return dividend;
  Value result = LLVMBuildBinOp(ir_builder, opcode, dividend, ir_max(divisor, ir_int64(1)), "");
  if (LLVMIsAInstruction(result))
    ir_tag(result, TAG_SAFE, NULL);
  return result;
}
