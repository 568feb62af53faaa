// The arithmetic of the reduction operators, built as IR.
#include "middle/operators.h"

#include "middle/unit.h"

#include <assert.h>
#include <math.h>

// Where the parts of a code start, in bits.
enum { KIND_AT = 8, KEEPS_NAN_AT = 12, WIDTH_AT = 16, CODE_BITS = 32 };

Value reduction_code_of_width(unsigned operation, NumberKind kind, unsigned bits) {
  assert(operation <= REDUCTION_PLACE);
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
  assert(LLVMIsAConstantInt(code));
  return (unsigned)(LLVMConstIntGetZExtValue(code) % ((uint64_t)1 << end) >> start);
}

unsigned reduction_operator(Value code) {
  return part_of(code, 0, KIND_AT);
}

NumberKind reduction_kind(Value code) {
  return (NumberKind)part_of(code, KIND_AT, KEEPS_NAN_AT);
}

static bool keeps_nan(Value code) {
  return part_of(code, KEEPS_NAN_AT, WIDTH_AT);
}

static unsigned stated_width(Value code) {
  return part_of(code, WIDTH_AT, CODE_BITS);
}

// How many bits of the type lie above the number's own.
static Value spare_bits(Value code, Type type) {
  if (!stated_width(code))
    return LLVMConstInt(type, 0, false);
  return LLVMConstInt(type, LLVMGetIntTypeWidth(type) - stated_width(code), false);
}

static Value extend(Value code, Value value) {
  if (!stated_width(code))
    return value;
  Value spare = spare_bits(code, LLVMTypeOf(value));
  LLVMOpcode back = reduction_kind(code) == NUMBER_SIGNED ? LLVMAShr : LLVMLShr;
  return LLVMBuildBinOp(ir_builder, back, LLVMBuildShl(ir_builder, value, spare, ""), spare, "");
}

const char *reduction_spelling(unsigned operation) {
  if (operation >= REDUCTION_LAST)
    return "";
  return reduction_spellings[operation][unit_is_fortran()];
}

static Value number(NumberKind kind, Type type, int value) {
  if (kind == NUMBER_COMPLEX) {
    Type part = LLVMGetElementType(type);
    return LLVMConstVector((Value[]){LLVMConstReal(part, value), LLVMConstNull(part)}, 2);
  }
  if (kind == NUMBER_REAL)
    return LLVMConstReal(type, value);
  return LLVMConstInt(type, value, true);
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

static Value highest(Value code, Type type) {
  NumberKind kind = reduction_kind(code);
  // Fast maths assumes that there are no infinities.
  if (kind == NUMBER_REAL && unit_options->fast_math)
    return LLVMConstRealOfString(type, largest_real(type));
  if (kind == NUMBER_REAL)
    return LLVMConstReal(type, INFINITY);
  if (kind == NUMBER_BOOLEAN)
    return number(kind, type, 1);
  Value ones = LLVMBuildLShr(ir_builder, LLVMConstAllOnes(type), spare_bits(code, type), "");
  if (kind == NUMBER_UNSIGNED)
    return ones;
  return LLVMBuildLShr(ir_builder, ones, LLVMConstInt(type, 1, false), "");
}

static Value lowest(Value code, Type type) {
  NumberKind kind = reduction_kind(code);
  if (kind == NUMBER_REAL)
    return LLVMBuildFNeg(ir_builder, highest(code, type), "");
  if (kind == NUMBER_BOOLEAN || kind == NUMBER_UNSIGNED)
    return LLVMConstNull(type);
  return LLVMConstNot(highest(code, type));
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
    return lowest(code, type);
  case REDUCTION_MIN:
    return highest(code, type);
  case REDUCTION_BIT_AND:
    return number(kind, type, kind == NUMBER_BOOLEAN ? 1 : -1);
  case REDUCTION_LAST:
    return LLVMConstAllOnes(type);
  default:
    return LLVMConstNull(type);
  }
}

static Value multiply_complex(Value first, Value second) {
  Value a = ir_element(first, 0), b = ir_element(first, 1), c = ir_element(second, 0),
        d = ir_element(second, 1);
  Value real = LLVMBuildFSub(ir_builder, LLVMBuildFMul(ir_builder, a, c, ""),
                             LLVMBuildFMul(ir_builder, b, d, ""), "");
  Value imaginary = LLVMBuildFAdd(ir_builder, LLVMBuildFMul(ir_builder, a, d, ""),
                                  LLVMBuildFMul(ir_builder, b, c, ""), "");
  Value result = ir_with_element(first, 0, real);
  return ir_with_element(result, 1, imaginary);
}

static Value truth(Value value) {
  Value zero = LLVMConstNull(LLVMTypeOf(value));
  if (ir_is_integer(value))
    return ir_compare(LLVMIntNE, value, zero);
  return LLVMBuildFCmp(ir_builder, LLVMRealUNE, value, zero, "");
}

static Value combine_truths(unsigned operation, Value first, Value second) {
  switch (operation) {
  case REDUCTION_AND:
    return ir_and(first, second);
  case REDUCTION_OR:
    return ir_or(first, second);
  case REDUCTION_EQV:
    return ir_compare(LLVMIntEQ, first, second);
  default:
    assert(operation == REDUCTION_NEQV);
    return ir_compare(LLVMIntNE, first, second);
  }
}

static Value apply_logical(unsigned operation, NumberKind kind, Value first, Value second) {
  Value a = truth(first), b = truth(second);
  Value result = combine_truths(operation, a, b);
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
  if (keeps_nan(code)) {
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
  if (keeps_nan(code))
    return LLVMConstNot(weakest);
  return LLVMConstXor(weakest, LLVMConstInt(integer, 1, false));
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
  assert(integer == integer_like(type));
  Value number = LLVMBuildBitCast(ir_builder, flip_negative(rank), type, "");
  number = ir_select(ir_compare(LLVMIntEQ, rank, rank_of_nan(code, integer)),
                     LLVMConstReal(type, NAN), number);
  return ir_select(ir_compare(LLVMIntEQ, rank, rank_of_identity(code, integer)),
                   reduction_identity(code, type), number);
}

Value reduction_place_rank(Value code, Value number) {
  NumberKind kind = reduction_kind(code);
  Type type = LLVMTypeOf(number), integer = integer_like(type);
  Value rank = number;
  if (kind == NUMBER_REAL) {
    Value no_negative_zero = LLVMBuildFAdd(ir_builder, number, LLVMConstNull(type), "");
    rank = flip_negative(LLVMBuildBitCast(ir_builder, no_negative_zero, integer, ""));
  }
  if (kind != NUMBER_UNSIGNED)
    rank = LLVMBuildXor(ir_builder, rank,
                        lowest(reduction_code(REDUCTION_MAX, NUMBER_SIGNED), integer), "");
  if (reduction_operator(code) == REDUCTION_MIN)
    rank = LLVMBuildNot(ir_builder, rank, "");
  if (kind == NUMBER_REAL)
    rank = ir_select(compare_reals(LLVMRealUNO, number, number), LLVMConstNull(integer), rank);
  return ir_widen(rank, false);
}

Value reduction_key_exceeds(const Value *first, const Value *second) {
  return ir_select(ir_compare(LLVMIntEQ, first[0], second[0]),
                   exceeds(NUMBER_UNSIGNED, first[1], second[1]),
                   exceeds(NUMBER_UNSIGNED, first[0], second[0]));
}

static Value apply_place(Value first, Value second) {
  Value own[] = {ir_element(first, 0), ir_element(first, 1)};
  Value other[] = {ir_element(second, 0), ir_element(second, 1)};
  return ir_select(reduction_key_exceeds(other, own), second, first);
}

static Value apply_extreme(Value code, Value first, Value second) {
  NumberKind kind = reduction_kind(code);
  if (kind == NUMBER_REAL)
    return apply_real_extreme(code, first, second);
  if (reduction_operator(code) == REDUCTION_MAX)
    return ir_select(exceeds(kind, second, first), second, first);
  return ir_select(exceeds(kind, first, second), second, first);
}

Value reduction_apply(Value code, Value first, Value second) {
  assert(LLVMTypeOf(first) == LLVMTypeOf(second));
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
    return ir_select(exceeds(NUMBER_SIGNED, ir_element(second, 0), ir_element(first, 0)), second,
                     first);
  case REDUCTION_PLACE:
    return apply_place(first, second);
  default:
    return apply_logical(reduction_operator(code), kind, first, second);
  }
}

Value reduction_access(Value access) {
  if (LLVMGetTypeKind(ir_accessed_type(access)) == LLVMVectorTypeKind)
    LLVMSetAlignment(access, (unsigned)ir_accessed_bytes(access) / 2);
  return access;
}

Type bits_type(void) {
  return LLVMVectorType(ir_i64, 2);
}

Value bits_pack(Value value) {
  Type integer = integer_like(LLVMTypeOf(value));
  if (ir_is_pointer(value))
    value = ir_resize(value, integer);
  else
    value = LLVMBuildBitCast(ir_builder, value, integer, "");
  if (LLVMGetIntTypeWidth(integer) <= 64)
    return LLVMBuildInsertElement(ir_builder, LLVMConstNull(bits_type()),
                                  LLVMBuildZExtOrBitCast(ir_builder, value, ir_i64, ""),
                                  ir_int32(0), "");
  value = LLVMBuildZExtOrBitCast(ir_builder, value, integer_like(bits_type()), "");
  return LLVMBuildBitCast(ir_builder, value, bits_type(), "");
}

Value bits_unpack(Value bits, Type type) {
  Type integer = integer_like(type);
  assert(LLVMTypeOf(bits) == bits_type());
  Value value;
  if (LLVMGetIntTypeWidth(integer) <= 64)
    value = ir_element(bits, 0);
  else
    value = LLVMBuildBitCast(ir_builder, bits, integer_like(bits_type()), "");
  value = LLVMBuildTruncOrBitCast(ir_builder, value, integer, "");
  if (type == ir_pointer)
    return LLVMBuildIntToPtr(ir_builder, value, type, "");
  return LLVMBuildBitCast(ir_builder, value, type, "");
}
