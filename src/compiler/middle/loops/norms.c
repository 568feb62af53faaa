// Builds the root of a sum of squares, in one pass that neither overflows nor underflows.
//
// This is Blue's method. Large and small numbers are scaled by a power of two, which is exact, and
// have sums of their own. Each of the three is a plain reduction. A NaN counts as medium, and so
// does any float, whose square always fits a double.
#include "middle/loops/norms.h"

// The squares of numbers between these are normal, and no sum of 2^51 of them overflows.
#define LEAST_MEDIUM 0x1p-511
#define GREATEST_MEDIUM 0x1p486
#define SMALL_SCALE 0x1p537
#define LARGE_SCALE 0x1p-538
// Beside a medium sum above this, the small one is lost in rounding. One below it can be scaled.
#define SMALL_MATTERS_BELOW 0x1p-800

static Value constant(double number) {
  return LLVMConstReal(ir_double, number);
}

static Value exceeds(Value first, Value second) {
  return LLVMBuildFCmp(ir_builder, LLVMRealOGT, first, second, "");
}

static Value multiply(Value first, Value second) {
  return LLVMBuildFMul(ir_builder, first, second, "");
}

Norm norm_begin(void) {
  return (Norm){ir_variable(constant(0)), ir_variable(constant(0)), ir_variable(constant(0))};
}

static void add_square(Value sum, Value number) {
  ir_store(LLVMBuildFAdd(ir_builder, ir_load(ir_double, sum), multiply(number, number), ""), sum);
}

void norm_add(const Norm *norm, Value number) {
  if (LLVMTypeOf(number) == ir_float) {
    add_square(norm->medium, LLVMBuildFPExt(ir_builder, number, ir_double, ""));
    return;
  }
  Value size = ir_intrinsic("llvm.fabs", ir_double, IR_LIST(number)), zero = constant(0);
  Value is_small = exceeds(constant(LEAST_MEDIUM), size);
  Value is_large = exceeds(size, constant(GREATEST_MEDIUM));
  add_square(norm->small, multiply(ir_select(is_small, size, zero), constant(SMALL_SCALE)));
  add_square(norm->large, multiply(ir_select(is_large, size, zero), constant(LARGE_SCALE)));
  add_square(norm->medium, ir_select(ir_or(is_small, is_large), zero, size));
}

Value norm_build_root(const Norm *norm) {
  Value medium = ir_load(ir_double, norm->medium), large = ir_load(ir_double, norm->large);
  Value is_large = exceeds(large, constant(0));
  Value is_small = exceeds(constant(SMALL_MATTERS_BELOW), medium);
  Value scale = ir_select(is_large, constant(LARGE_SCALE),
                          ir_select(is_small, constant(SMALL_SCALE), constant(1)));
  Value scaled =
      ir_select(is_large, large, ir_select(is_small, ir_load(ir_double, norm->small), constant(0)));
  Value sum = LLVMBuildFAdd(ir_builder, scaled, multiply(multiply(medium, scale), scale), "");
  return LLVMBuildFDiv(ir_builder, ir_intrinsic("llvm.sqrt", ir_double, IR_LIST(sum)), scale, "");
}
