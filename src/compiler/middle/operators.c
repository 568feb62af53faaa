// The arithmetic of the reduction operators, built as IR.
#include "middle/operators.h"

#include "middle/unit.h"

#include <math.h>

// Where the parts of a code start, in bits.
enum { KIND_AT = 8, KEEPS_NAN_AT = 12, WIDTH_AT = 16 };

Value reduction_code_of_width(unsigned operation, NumberKind kind, unsigned bits) {
  return ir_int32(operation | kind << KIND_AT | bits << WIDTH_AT);
}

Value reduction_code(unsigned operation, NumberKind kind) {
  return reduction_code_of_width(operation, kind, 0);
}

Value reduction_code_keeping_nan(Value code, bool keeps) {
  int64_t rest = (int64_t)LLVMConstIntGetZExtValue(code) & ~(1 << KEEPS_NAN_AT);
  return ir_int32(rest | keeps << KEEPS_NAN_AT);
}

static unsigned part_of(Value code, unsigned start, unsigned end) {
  return (unsigned)(LLVMConstIntGetZExtValue(code) % ((uint64_t)1 << end) >> start);
}

unsigned reduction_operator(Value code) {
  return part_of(code, 0, KIND_AT);
}

NumberKind reduction_kind(Value code) {
  return (NumberKind)part_of(code, KIND_AT, KEEPS_NAN_AT);
}

// How many bits of the type lie above the number's own.
static Value spare_bits(Value code, Type type) {
  unsigned bits = part_of(code, WIDTH_AT, 32);
  return LLVMConstInt(type, bits ? LLVMGetIntTypeWidth(type) - bits : 0, false);
}

static Value extend(Value code, Value value) {
  if (!part_of(code, WIDTH_AT, 32))
    return value;
  Value spare = spare_bits(code, LLVMTypeOf(value));
  return LLVMBuildBinOp(ir_builder, reduction_kind(code) == NUMBER_SIGNED ? LLVMAShr : LLVMLShr,
                        LLVMBuildShl(ir_builder, value, spare, ""), spare, "");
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

static const char *largest_real(Type type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMHalfTypeKind:
    return "0x1.ffcp15";
  case LLVMBFloatTypeKind:
    return "0x1.fep127";
  case LLVMFloatTypeKind:
    return "0x1.fffffep127";
  case LLVMDoubleTypeKind:
    return "0x1.fffffffffffffp1023";
  default:
    return "0x1.fffffffffffffffep16383";
  }
}

static Value extreme(Value code, Type type, bool highest) {
  NumberKind kind = reduction_kind(code);
  // Fast maths assumes that there are no infinities.
  if (kind == NUMBER_REAL && unit_options->fast_math)
    return LLVMConstRealOfString(type, arena_format(highest ? "%s" : "-%s", largest_real(type)));
  if (kind == NUMBER_REAL)
    return LLVMConstReal(type, highest ? INFINITY : -INFINITY);
  if (kind == NUMBER_BOOLEAN)
    return number(kind, type, highest);
  Value most = LLVMBuildLShr(ir_builder, LLVMConstAllOnes(type), spare_bits(code, type), "");
  if (kind == NUMBER_UNSIGNED)
    return highest ? most : LLVMConstNull(type);
  most = LLVMBuildLShr(ir_builder, most, LLVMConstInt(type, 1, false), "");
  return highest ? most : LLVMConstNot(most);
}

Value reduction_identity(Value code, Type type) {
  NumberKind kind = reduction_kind(code);
  switch (reduction_operator(code)) {
  case REDUCTION_ADD: // adding +0 would lose the sign of -0
    return kind == NUMBER_REAL ? LLVMConstReal(type, -0.0) : LLVMConstNull(type);
  case REDUCTION_MULTIPLY:
  case REDUCTION_AND:
  case REDUCTION_EQV:
    return number(kind, type, 1);
  case REDUCTION_MAX:
  case REDUCTION_MIN:
    return extreme(code, type, reduction_operator(code) == REDUCTION_MIN);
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
  return ir_compare(kind == NUMBER_SIGNED ? LLVMIntSGT : LLVMIntUGT, first, second);
}

static Value compare_reals(LLVMRealPredicate predicate, Value first, Value second) {
  return LLVMBuildFCmp(ir_builder, predicate, first, second, "");
}

static Type integer_like(Type type) {
  return LLVMIntTypeInContext(
      ir_context, (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir_module), type));
}

// +0 counts as above -0. A NaN gives way to any number, as in fmax, but not to the identity, which
// is the part of a lane that saw none.
static Value apply_real_extreme(Value code, Value first, Value second) {
  Type type = LLVMTypeOf(first), integer = integer_like(type);
  bool is_max = reduction_operator(code) == REDUCTION_MAX;
  Value identity = reduction_identity(code, type);
  Value bits = LLVMBuildBinOp(ir_builder, is_max ? LLVMAnd : LLVMOr,
                              LLVMBuildBitCast(ir_builder, first, integer, ""),
                              LLVMBuildBitCast(ir_builder, second, integer, ""), "");
  Value wins = compare_reals(is_max ? LLVMRealOGT : LLVMRealOLT, second, first);
  Value has_nan = compare_reals(LLVMRealUNO, second, second);
  if (part_of(code, KEEPS_NAN_AT, WIDTH_AT)) {
    wins = ir_or(wins, has_nan);
  } else {
    wins = ir_or(wins, ir_and(has_nan, compare_reals(LLVMRealOEQ, first, identity)));
    wins = ir_or(wins, ir_and(compare_reals(LLVMRealUNO, first, first),
                              compare_reals(LLVMRealONE, second, identity)));
  }
  return ir_select(compare_reals(LLVMRealOEQ, first, second),
                   LLVMBuildBitCast(ir_builder, bits, type, ""), ir_select(wins, second, first));
}

// Turns the bits of a real into an integer of the same order, and back.
static Value flip_negative(Value bits) {
  Type type = LLVMTypeOf(bits);
  Value sign =
      LLVMBuildAShr(ir_builder, bits, LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false), "");
  return LLVMBuildXor(ir_builder, bits,
                      LLVMBuildLShr(ir_builder, sign, LLVMConstInt(type, 1, false), ""), "");
}

// No number has a rank at either end of the range, which leaves room for these two.
static Value rank_of_identity(Value code, Type integer) {
  return reduction_identity(reduction_code(reduction_operator(code), NUMBER_SIGNED), integer);
}

static Value rank_of_nan(Value code, Type integer) {
  Value weakest = rank_of_identity(code, integer);
  return part_of(code, KEEPS_NAN_AT, WIDTH_AT)
             ? LLVMConstNot(weakest)
             : LLVMConstXor(weakest, LLVMConstInt(integer, 1, false));
}

Value reduction_rank(Value code, Value number) {
  Type type = LLVMTypeOf(number);
  unsigned operation = reduction_operator(code);
  if ((operation != REDUCTION_MAX && operation != REDUCTION_MIN) ||
      (type != ir_float && type != ir_double))
    return NULL;
  Type integer = integer_like(type);
  Value rank = flip_negative(LLVMBuildBitCast(ir_builder, number, integer, ""));
  rank = ir_select(compare_reals(LLVMRealUNO, number, number), rank_of_nan(code, integer), rank);
  return ir_select(compare_reals(LLVMRealOEQ, number, reduction_identity(code, type)),
                   rank_of_identity(code, integer), rank);
}

Value reduction_unrank(Value code, Value rank, Type type) {
  Type integer = LLVMTypeOf(rank);
  Value number = LLVMBuildBitCast(ir_builder, flip_negative(rank), type, "");
  number = ir_select(ir_compare(LLVMIntEQ, rank, rank_of_nan(code, integer)),
                     LLVMConstReal(type, NAN), number);
  return ir_select(ir_compare(LLVMIntEQ, rank, rank_of_identity(code, integer)),
                   reduction_identity(code, type), number);
}

static Value apply_extreme(Value code, Value first, Value second) {
  NumberKind kind = reduction_kind(code);
  if (kind == NUMBER_REAL)
    return apply_real_extreme(code, first, second);
  return ir_select(reduction_operator(code) == REDUCTION_MAX ? exceeds(kind, second, first)
                                                             : exceeds(kind, first, second),
                   second, first);
}

Value reduction_apply(Value code, Value first, Value second) {
  NumberKind kind = reduction_kind(code);
  bool is_real = kind == NUMBER_REAL || kind == NUMBER_COMPLEX;
  switch (reduction_operator(code)) {
  case REDUCTION_ADD:
    if (kind == NUMBER_BOOLEAN)
      return ir_or(first, second);
    return extend(code,
                  LLVMBuildBinOp(ir_builder, is_real ? LLVMFAdd : LLVMAdd, first, second, ""));
  case REDUCTION_MULTIPLY:
    if (kind == NUMBER_COMPLEX)
      return multiply_complex(first, second);
    return extend(code,
                  LLVMBuildBinOp(ir_builder, is_real ? LLVMFMul : LLVMMul, first, second, ""));
  case REDUCTION_MAX:
  case REDUCTION_MIN:
    return apply_extreme(code, first, second);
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

Value reduction_access(Value access) {
  if (LLVMGetTypeKind(ir_accessed_type(access)) == LLVMVectorTypeKind)
    LLVMSetAlignment(access, (unsigned)ir_size_of(ir_accessed_type(access)) / 2);
  return access;
}

Type bits_type(void) {
  return LLVMVectorType(ir_i64, 2);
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
