// The arithmetic of the reduction operators, built as IR.
#include "middle/operators.h"

#include "middle/unit.h"

#include <float.h>
#include <math.h>

Value reduction_code(unsigned operation, NumberKind kind) {
  return ir_int32(operation | kind << 8);
}

unsigned reduction_operator(Value code) {
  return LLVMConstIntGetZExtValue(code) & 0xff;
}

static NumberKind reduction_kind(Value code) {
  return (NumberKind)(LLVMConstIntGetZExtValue(code) >> 8);
}

const char *reduction_spelling(unsigned operation) {
  return operation == REDUCTION_LAST ? "" : reduction_spellings[operation][unit_is_fortran()];
}

static Value number(NumberKind kind, Type type, int value) {
  if (kind == NUMBER_COMPLEX) {
    Type part = LLVMGetElementType(type);
    return LLVMConstVector((Value[]){LLVMConstReal(part, value), LLVMConstNull(part)}, 2);
  }
  return kind == NUMBER_REAL ? LLVMConstReal(type, value) : LLVMConstInt(type, value, true);
}

static Value extreme(NumberKind kind, Type type, bool highest) {
  if (kind == NUMBER_REAL) {
    // Fast maths assumes that there are no infinities.
    double limit = !unit_options->fast_math ? INFINITY : type == ir_float ? FLT_MAX : DBL_MAX;
    return LLVMConstReal(type, highest ? limit : -limit);
  }
  if (kind != NUMBER_SIGNED)
    return number(kind, type, !highest ? 0 : kind == NUMBER_BOOLEAN ? 1 : -1);
  Value most = LLVMBuildLShr(ir_builder, LLVMConstAllOnes(type), LLVMConstInt(type, 1, false), "");
  return highest ? most : LLVMConstNot(most);
}

Value reduction_identity(Value code, Type type) {
  NumberKind kind = reduction_kind(code);
  switch (reduction_operator(code)) {
  case REDUCTION_MULTIPLY:
  case REDUCTION_AND:
  case REDUCTION_EQV:
    return number(kind, type, 1);
  case REDUCTION_MAX:
  case REDUCTION_MIN:
    return extreme(kind, type, reduction_operator(code) == REDUCTION_MIN);
  case REDUCTION_BIT_AND:
    return number(kind, type, kind == NUMBER_BOOLEAN ? 1 : -1);
  case REDUCTION_LAST:
    return LLVMConstAllOnes(type);
  default:
    return LLVMConstNull(type);
  }
}

static Value element(Value vector, int index) {
  return LLVMBuildExtractElement(ir_builder, vector, ir_int32(index), "");
}

static Value multiply_complex(Value first, Value second) {
  Value a = element(first, 0), b = element(first, 1), c = element(second, 0),
        d = element(second, 1);
  Value real = LLVMBuildFSub(ir_builder, LLVMBuildFMul(ir_builder, a, c, ""),
                             LLVMBuildFMul(ir_builder, b, d, ""), "");
  Value imaginary = LLVMBuildFAdd(ir_builder, LLVMBuildFMul(ir_builder, a, d, ""),
                                  LLVMBuildFMul(ir_builder, b, c, ""), "");
  Value result = LLVMBuildInsertElement(ir_builder, first, real, ir_int32(0), "");
  return LLVMBuildInsertElement(ir_builder, result, imaginary, ir_int32(1), "");
}

static Value truth(Value value) {
  Value zero = LLVMConstNull(LLVMTypeOf(value));
  return ir_is_integer(value) ? ir_compare(LLVMIntNE, value, zero)
                              : LLVMBuildFCmp(ir_builder, LLVMRealUNE, value, zero, "");
}

static Value apply_logical(unsigned operation, NumberKind kind, Value first, Value second) {
  Value a = truth(first), b = truth(second);
  Value result = operation == REDUCTION_AND ? ir_and(a, b)
                 : operation == REDUCTION_OR
                     ? ir_or(a, b)
                     : ir_compare(operation == REDUCTION_EQV ? LLVMIntEQ : LLVMIntNE, a, b);
  return ir_select(result, number(kind, LLVMTypeOf(first), 1), number(kind, LLVMTypeOf(first), 0));
}

static Value exceeds(NumberKind kind, Value first, Value second) {
  if (kind == NUMBER_REAL)
    return LLVMBuildFCmp(ir_builder, LLVMRealOGT, first, second, "");
  return ir_compare(kind == NUMBER_SIGNED ? LLVMIntSGT : LLVMIntUGT, first, second);
}

Value reduction_apply(Value code, Value first, Value second) {
  NumberKind kind = reduction_kind(code);
  bool is_real = kind == NUMBER_REAL || kind == NUMBER_COMPLEX;
  switch (reduction_operator(code)) {
  case REDUCTION_ADD:
    if (kind == NUMBER_BOOLEAN)
      return ir_or(first, second);
    return LLVMBuildBinOp(ir_builder, is_real ? LLVMFAdd : LLVMAdd, first, second, "");
  case REDUCTION_MULTIPLY:
    if (kind == NUMBER_COMPLEX)
      return multiply_complex(first, second);
    return LLVMBuildBinOp(ir_builder, is_real ? LLVMFMul : LLVMMul, first, second, "");
  case REDUCTION_MAX:
    return ir_select(exceeds(kind, second, first), second, first);
  case REDUCTION_MIN:
    return ir_select(exceeds(kind, first, second), second, first);
  case REDUCTION_BIT_AND:
    return ir_and(first, second);
  case REDUCTION_BIT_OR:
    return ir_or(first, second);
  case REDUCTION_BIT_XOR:
    return LLVMBuildXor(ir_builder, first, second, "");
  case REDUCTION_LAST:
    return ir_select(exceeds(NUMBER_SIGNED, element(second, 0), element(first, 0)), second, first);
  default:
    return apply_logical(reduction_operator(code), kind, first, second);
  }
}

Type bits_type(void) {
  return LLVMVectorType(ir_i64, 2);
}

static Type integer_like(Type type) {
  return LLVMIntTypeInContext(
      ir_context, (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir_module), type));
}

Value bits_pack(Value value) {
  Type integer = integer_like(LLVMTypeOf(value));
  value = ir_is_pointer(value) ? ir_resize(value, integer)
                               : LLVMBuildBitCast(ir_builder, value, integer, "");
  if (LLVMGetIntTypeWidth(integer) <= 64)
    return LLVMBuildInsertElement(ir_builder, LLVMConstNull(bits_type()),
                                  LLVMBuildZExtOrBitCast(ir_builder, value, ir_i64, ""),
                                  ir_int32(0), "");
  value = LLVMBuildZExtOrBitCast(ir_builder, value, integer_like(bits_type()), "");
  return LLVMBuildBitCast(ir_builder, value, bits_type(), "");
}

Value bits_unpack(Value bits, Type type) {
  Type integer = integer_like(type);
  Value value = LLVMGetIntTypeWidth(integer) <= 64
                    ? element(bits, 0)
                    : LLVMBuildBitCast(ir_builder, bits, integer_like(bits_type()), "");
  value = LLVMBuildTruncOrBitCast(ir_builder, value, integer, "");
  return type == ir_pointer ? LLVMBuildIntToPtr(ir_builder, value, type, "")
                            : LLVMBuildBitCast(ir_builder, value, type, "");
}
