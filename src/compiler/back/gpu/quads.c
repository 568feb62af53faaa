// Turns arithmetic on reals of 128 bits, which a GPU lacks, into calls of the device library.
//
// LLVM moves such reals, and changes their signs, as it would integers.
#include "back/gpu/quads.h"

#include "abi/quad.h"
#include "back/x86_64.h"

enum { QUAD_BITS = 128 };

_Static_assert((QUAD_UNORDERED | QUAD_LESS) == LLVMRealULT &&
                   (QUAD_GREATER | QUAD_EQUAL) == LLVMRealOGE,
               "a predicate is the set of the outcomes that it holds for");

static bool is_quad(Type type) {
  return LLVMGetTypeKind(type) == LLVMFP128TypeKind;
}

static bool involves_quad(Value instruction) {
  return is_quad(LLVMTypeOf(instruction)) ||
         (LLVMGetNumOperands(instruction) && is_quad(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
}

// Those that LLVM does by itself, and those that expand_call does.
static bool is_possible_intrinsic(Value call) {
  static const char *const intrinsics[] = {
      "llvm.fabs",   "llvm.copysign",   "llvm.is.fpclass", "llvm.is.constant", "llvm.fmuladd",
      "llvm.sqrt",   "llvm.powi",       "llvm.fptosi.sat", "llvm.fptoui.sat",  "llvm.maxnum",
      "llvm.minnum", "llvm.maximumnum", "llvm.minimumnum"};
  for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
    if (ir_calls_intrinsic(call, intrinsics[i]))
      return true;
  return false;
}

static bool is_beyond_library(Type type) {
  return x86_64_is_extended(type) ||
         (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > QUAD_BITS);
}

bool quads_lack(Value instruction) {
  if (!involves_quad(instruction))
    return false;
  if (is_beyond_library(LLVMTypeOf(instruction)) ||
      is_beyond_library(LLVMTypeOf(LLVMGetOperand(instruction, 0))))
    return true;
  if (LLVMIsAIntrinsicInst(instruction))
    return !is_possible_intrinsic(instruction);
  return ir_is(instruction, LLVMFRem);
}

static Type library_type(void) {
  return LLVMVectorType(ir_i64, 2);
}

static Type integer_like(Type type) {
  if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
    return type;
  return LLVMIntTypeInContext(ir_context, 8 * ir_size_of(type));
}

static Value to_bits(Value value, bool is_signed) {
  Value number = LLVMBuildBitCast(ir_builder, value, integer_like(LLVMTypeOf(value)), "");
  number = LLVMBuildIntCast2(ir_builder, number, integer_like(library_type()), is_signed, "");
  return LLVMBuildBitCast(ir_builder, number, library_type(), "");
}

static Value from_bits(Value bits, Type type) {
  Value number = LLVMBuildBitCast(ir_builder, bits, integer_like(library_type()), "");
  return LLVMBuildBitCast(ir_builder, ir_resize(number, integer_like(type)), type, "");
}

static Value binary(const char *name, Value first, Value second) {
  return from_bits(ir_call(name, library_type(), to_bits(first, false), to_bits(second, false)),
                   LLVMTypeOf(first));
}

static Value compare(LLVMRealPredicate predicate, Value first, Value second) {
  Value outcome =
      ir_call("accord_quad_compare", ir_i32, to_bits(first, false), to_bits(second, false));
  return ir_compare(LLVMIntNE, ir_and(outcome, ir_int32(predicate)), ir_int32(0));
}

static int exponent_bits_of(Type real) {
  switch (LLVMGetTypeKind(real)) {
  case LLVMDoubleTypeKind:
    return 11;
  case LLVMHalfTypeKind:
    return 5;
  default: // float and bfloat
    return 8;
  }
}

static Value change_format(const char *name, Value real, Type narrow, Type result) {
  int exponent_bits = exponent_bits_of(narrow);
  Value fraction_bits = ir_int32(8 * ir_size_of(narrow) - 1 - exponent_bits);
  return from_bits(
      ir_call(name, library_type(), to_bits(real, false), fraction_bits, ir_int32(exponent_bits)),
      result);
}

static Value from_integer(Value number, bool is_signed, Type result) {
  return from_bits(ir_call("accord_quad_from_integer", library_type(), to_bits(number, is_signed),
                           ir_int32(is_signed)),
                   result);
}

static Value to_integer(Value real, bool is_signed, Type result) {
  return from_bits(ir_call("accord_quad_to_integer", library_type(), to_bits(real, false),
                           ir_int32(is_signed), ir_int32(LLVMGetIntTypeWidth(result))),
                   result);
}

static Value extreme(LLVMRealPredicate wins, Value first, Value second) {
  Value is_better = compare(wins, first, second), has_nan = compare(LLVMRealUNO, second, second);
  return ir_select(ir_or(is_better, has_nan), first, second);
}

static Value expand_call(Value call, Value *operands, Type type) {
  if (ir_calls_intrinsic(call, "llvm.fmuladd"))
    return binary("accord_quad_add", binary("accord_quad_multiply", operands[0], operands[1]),
                  operands[2]);
  if (ir_calls_intrinsic(call, "llvm.sqrt"))
    return from_bits(ir_call("accord_quad_root", library_type(), to_bits(operands[0], false)),
                     type);
  if (ir_calls_intrinsic(call, "llvm.powi"))
    return from_bits(ir_call("accord_quad_power", library_type(), to_bits(operands[0], false),
                             ir_resize(operands[1], ir_i64)),
                     type);
  if (ir_calls_intrinsic(call, "llvm.fptosi.sat") || ir_calls_intrinsic(call, "llvm.fptoui.sat"))
    return to_integer(operands[0], ir_calls_intrinsic(call, "llvm.fptosi.sat"), type);
  if (ir_calls_intrinsic(call, "llvm.maxnum") || ir_calls_intrinsic(call, "llvm.maximumnum"))
    return extreme(LLVMRealOGT, operands[0], operands[1]);
  if (ir_calls_intrinsic(call, "llvm.minnum") || ir_calls_intrinsic(call, "llvm.minimumnum"))
    return extreme(LLVMRealOLT, operands[0], operands[1]);
  return NULL;
}

// Null if the instruction can stay.
static Value expand(Value instruction, Value *operands, Type type) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMFAdd:
    return binary("accord_quad_add", operands[0], operands[1]);
  case LLVMFSub:
    return binary("accord_quad_add", operands[0], LLVMBuildFNeg(ir_builder, operands[1], ""));
  case LLVMFMul:
    return binary("accord_quad_multiply", operands[0], operands[1]);
  case LLVMFDiv:
    return binary("accord_quad_divide", operands[0], operands[1]);
  case LLVMFCmp:
    return compare(LLVMGetFCmpPredicate(instruction), operands[0], operands[1]);
  case LLVMFPExt:
    return change_format("accord_quad_from_real", operands[0], LLVMTypeOf(operands[0]), type);
  case LLVMFPTrunc:
    return change_format("accord_quad_to_real", operands[0], type, type);
  case LLVMSIToFP:
  case LLVMUIToFP:
    return from_integer(operands[0], ir_is(instruction, LLVMSIToFP), type);
  case LLVMFPToSI:
  case LLVMFPToUI:
    return to_integer(operands[0], ir_is(instruction, LLVMFPToSI), type);
  default:
    return expand_call(instruction, operands, type);
  }
}

void quads_expand(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (!involves_quad(instruction) || quads_lack(instruction))
      continue;
    ir_before(instruction);
    Value replacement = expand(instruction, ir_operands(instruction), LLVMTypeOf(instruction));
    if (replacement)
      ir_replace(instruction, replacement);
  }
}
