// Spells out conversions between reals and integers of more than 64 bits.
//
// Each converts the leading 64 bits of the magnitude, and scales by a power of two, which is exact.
#include "back/gpu/conversions.h"

enum { WORD_BITS = 64, EXPONENT_SHIFT = 52, EXPONENT_BIAS = 1023 };

static Value constant_like(Value value, int64_t number) {
  return LLVMConstInt(LLVMTypeOf(value), number, true);
}

static Value power_of_two(Value exponent) {
  Value biased = ir_add(ir_min(exponent, ir_int64(EXPONENT_BIAS)), ir_int64(EXPONENT_BIAS));
  return LLVMBuildBitCast(
      ir_builder, LLVMBuildShl(ir_builder, biased, ir_int64(EXPONENT_SHIFT), ""), ir_double, "");
}

// The lowest of the 64 bits stands for all that are dropped, so that the rounding is right.
static Value unsigned_to_real(Value number, Type type) {
  Type wide = LLVMTypeOf(number);
  Value zeroes = ir_intrinsic("llvm.ctlz", wide, IR_LIST(number, ir_bool(false)));
  Value dropped = ir_max(
      ir_subtract(ir_int64(LLVMGetIntTypeWidth(wide) - WORD_BITS), ir_resize(zeroes, ir_i64)),
      ir_int64(0));
  Value leading = LLVMBuildLShr(ir_builder, number, ir_resize(dropped, wide), "");
  Value is_inexact = ir_compare(
      LLVMIntNE, LLVMBuildShl(ir_builder, leading, ir_resize(dropped, wide), ""), number);
  Value word = ir_or(ir_resize(leading, ir_i64), LLVMBuildZExt(ir_builder, is_inexact, ir_i64, ""));
  Value rounded =
      LLVMBuildFPCast(ir_builder, LLVMBuildUIToFP(ir_builder, word, type, ""), ir_double, "");
  return LLVMBuildFPCast(ir_builder, LLVMBuildFMul(ir_builder, rounded, power_of_two(dropped), ""),
                         type, "");
}

static Value signed_to_real(Value number, Type type) {
  Value is_negative = ir_compare(LLVMIntSLT, number, constant_like(number, 0));
  Value real =
      unsigned_to_real(ir_select(is_negative, LLVMBuildNeg(ir_builder, number, ""), number), type);
  return ir_select(is_negative, LLVMBuildFNeg(ir_builder, real, ""), real);
}

static Value compare_with(LLVMRealPredicate predicate, Value real, Value bound) {
  return LLVMBuildFCmp(ir_builder, predicate, real, bound, "");
}

static Value double_to_integer(Value real, Type wide) {
  Value size = ir_intrinsic("llvm.fabs", ir_double, IR_LIST(real));
  Value biased = LLVMBuildLShr(ir_builder, LLVMBuildBitCast(ir_builder, size, ir_i64, ""),
                               ir_int64(EXPONENT_SHIFT), "");
  Value zeroes = ir_max(ir_subtract(biased, ir_int64(EXPONENT_BIAS + WORD_BITS - 1)), ir_int64(0));
  Value leading =
      LLVMBuildFMul(ir_builder, size, power_of_two(LLVMBuildNeg(ir_builder, zeroes, "")), "");
  Value word =
      LLVMBuildZExt(ir_builder, LLVMBuildFPToUI(ir_builder, leading, ir_i64, ""), wide, "");
  Value number = LLVMBuildShl(ir_builder, word, ir_resize(zeroes, wide), "");
  return ir_select(compare_with(LLVMRealOLT, real, LLVMConstNull(ir_double)),
                   LLVMBuildNeg(ir_builder, number, ""), number);
}

// What is out of range becomes the nearest integer, and NaN becomes 0.
static Value saturate(Value real, Value number, bool is_signed) {
  unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(number)) - is_signed;
  Value bound = power_of_two(ir_int64(bits)), zero = constant_like(number, 0);
  Value most =
      LLVMBuildLShr(ir_builder, constant_like(number, -1), constant_like(number, is_signed), "");
  Value floor = is_signed ? LLVMBuildFNeg(ir_builder, bound, "") : LLVMConstNull(ir_double);
  number = ir_select(compare_with(LLVMRealOGE, real, bound), most, number);
  number =
      ir_select(compare_with(LLVMRealOLE, real, floor), LLVMBuildNot(ir_builder, most, ""), number);
  return ir_select(compare_with(LLVMRealUNO, real, real), zero, number);
}

static bool needs_library(Type integer, Type real) {
  return LLVMGetTypeKind(integer) == LLVMIntegerTypeKind &&
         LLVMGetIntTypeWidth(integer) > WORD_BITS && ir_size_of(real) <= ir_size_of(ir_double);
}

static void expand_to_real(Value conversion) {
  Value number = LLVMGetOperand(conversion, 0);
  Type type = LLVMTypeOf(conversion);
  if (!needs_library(LLVMTypeOf(number), type))
    return;
  ir_before(conversion);
  if (ir_is(conversion, LLVMSIToFP))
    ir_replace(conversion, signed_to_real(number, type));
  else
    ir_replace(conversion, unsigned_to_real(number, type));
}

static void expand_to_integer(Value conversion) {
  Value real = LLVMGetOperand(conversion, 0);
  if (!needs_library(LLVMTypeOf(conversion), LLVMTypeOf(real)))
    return;
  ir_before(conversion);
  real = LLVMBuildFPCast(ir_builder, real, ir_double, "");
  Value number = double_to_integer(real, LLVMTypeOf(conversion));
  if (ir_is(conversion, LLVMCall))
    number = saturate(real, number, ir_calls_intrinsic(conversion, "llvm.fptosi.sat"));
  ir_replace(conversion, number);
}

void conversions_expand(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (ir_is(instruction, LLVMSIToFP) || ir_is(instruction, LLVMUIToFP))
      expand_to_real(instruction);
    else if (ir_is(instruction, LLVMFPToSI) || ir_is(instruction, LLVMFPToUI) ||
             ir_calls_intrinsic(instruction, "llvm.fptosi.sat") ||
             ir_calls_intrinsic(instruction, "llvm.fptoui.sat"))
      expand_to_integer(instruction);
}
