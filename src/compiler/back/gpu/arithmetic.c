// Makes a GPU's arithmetic follow the options, and IEEE 754 where the hardware does not.
#include "back/gpu/arithmetic.h"

#include "middle/unit.h"

static bool is_multiply_add(Value instruction) {
  return ir_calls_intrinsic(instruction, "llvm.fmuladd");
}

static void split_multiply_add(Value call) {
  ir_before(call);
  Value product = LLVMBuildFMul(ir_builder, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), "");
  ir_replace(call, LLVMBuildFAdd(ir_builder, product, LLVMGetOperand(call, 2), ""));
}

void arithmetic_follow_options(Value function) {
  LLVMFastMathFlags allowed = 0;
  if (unit_options->fma)
    allowed |= LLVMFastMathAllowContract;
  if (unit_options->fast_math)
    allowed |= LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal;
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (!LLVMCanValueUseFastMathFlags(instruction))
      continue;
    shim_forbid_contraction(instruction);
    LLVMSetFastMathFlags(instruction, allowed);
    if (!unit_options->fma && is_multiply_add(instruction))
      split_multiply_add(instruction);
  }
}

// A GPU's atomic sum of floats flushes denormal operands and results to zero. With an addend of at
// least 2^-100, a denormal on the other side is lost in rounding and no result is denormal.
static void keep_denormals(Value sum) {
  Value addend = LLVMGetOperand(sum, 1), address = LLVMGetOperand(sum, 0);
  ir_before(sum);
  Value size =
      LLVMIsAConstant(addend) ? addend : ir_intrinsic("llvm.fabs", ir_float, IR_LIST(addend));
  Value is_tiny =
      LLVMBuildFCmp(ir_builder, LLVMRealOLT, size, LLVMConstReal(ir_float, 0x1p-100), "");
  if (is_tiny == ir_bool(false))
    return;
  Value stand_in = ir_begin_alternative(sum, is_tiny);
  address = LLVMBuildPointerCast(ir_builder, address, ir_pointer, "");
  ir_replace(stand_in, ir_call("accord_add_tiny_float", ir_float, address, addend));
}

void arithmetic_keep_denormals(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_is(instruction, LLVMAtomicRMW) && LLVMTypeOf(instruction) == ir_float &&
        LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd && !unit_options->fast_math)
      keep_denormals(instruction);
}

static bool may_contract(Value value, LLVMOpcode opcode) {
  return ir_is(value, opcode) && LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static Value negated_if(bool condition, Value value) {
  return condition ? LLVMBuildFNeg(ir_builder, value, "") : value;
}

static void fuse_sum(Value sum) {
  int side = may_contract(LLVMGetOperand(sum, 0), LLVMFMul) ? 0 : 1;
  Value product = LLVMGetOperand(sum, side);
  if (!may_contract(product, LLVMFMul))
    return;
  ir_before(sum);
  Value factor = negated_if(ir_is(sum, LLVMFSub) && side == 1, LLVMGetOperand(product, 0));
  Value addend = negated_if(ir_is(sum, LLVMFSub) && side == 0, LLVMGetOperand(sum, !side));
  ir_replace(sum, ir_intrinsic("llvm.fma", LLVMTypeOf(sum),
                               IR_LIST(factor, LLVMGetOperand(product, 1), addend)));
}

void arithmetic_fuse(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    Type type = LLVMTypeOf(instruction);
    if (type != ir_float && type != ir_double)
      continue;
    if (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub)) {
      fuse_sum(instruction);
    } else if (is_multiply_add(instruction)) {
      ir_before(instruction);
      ir_replace(instruction, ir_intrinsic("llvm.fma", type, ir_operands(instruction), 3));
    }
  }
}
