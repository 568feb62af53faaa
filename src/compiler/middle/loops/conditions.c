// Reads and builds the conditions that the analyses of loops work with.
#include "middle/loops/conditions.h"

#include "middle/intrinsics.h"

#include <assert.h>

typedef struct Predicate {
  LLVMIntPredicate negated, swapped;
  bool is_signed, is_greater, includes_end;
} Predicate;

static const Predicate *describe(LLVMIntPredicate predicate) {
  // In LLVM's order.
  static const Predicate table[] = {
      {LLVMIntNE, LLVMIntEQ, false, false, false},   // ==
      {LLVMIntEQ, LLVMIntNE, false, false, false},   // !=
      {LLVMIntULE, LLVMIntULT, false, true, false},  // >
      {LLVMIntULT, LLVMIntULE, false, true, true},   // >=
      {LLVMIntUGE, LLVMIntUGT, false, false, false}, // <
      {LLVMIntUGT, LLVMIntUGE, false, false, true},  // <=
      {LLVMIntSLE, LLVMIntSLT, true, true, false},   // >
      {LLVMIntSLT, LLVMIntSLE, true, true, true},    // >=
      {LLVMIntSGE, LLVMIntSGT, true, false, false},  // <
      {LLVMIntSGT, LLVMIntSGE, true, false, true},   // <=
  };
  // LLVM gives 0 as the predicate of what is no comparison of integers.
  assert(predicate >= LLVMIntEQ && predicate <= LLVMIntSLE);
  return &table[predicate - LLVMIntEQ];
}

bool predicate_is_ordered(LLVMIntPredicate predicate) {
  return predicate != LLVMIntEQ && predicate != LLVMIntNE;
}

bool predicate_is_signed(LLVMIntPredicate predicate) {
  return describe(predicate)->is_signed;
}

bool predicate_is_greater(LLVMIntPredicate predicate) {
  return describe(predicate)->is_greater;
}

bool predicate_includes_end(LLVMIntPredicate predicate) {
  return describe(predicate)->includes_end;
}

LLVMIntPredicate predicate_negated(LLVMIntPredicate predicate) {
  return describe(predicate)->negated;
}

LLVMIntPredicate predicate_swapped(LLVMIntPredicate predicate) {
  return describe(predicate)->swapped;
}

Value condition_of_branch(Value terminator) {
  if (!ir_is(terminator, LLVMBr) || !LLVMIsConditional(terminator))
    return NULL;
  return LLVMGetCondition(terminator);
}

bool condition_is_negation(Value condition) {
  return ir_is(condition, LLVMXor) && LLVMGetOperand(condition, 1) == ir_bool(true);
}

Value condition_not(Value condition) {
  return LLVMBuildNot(ir_builder, condition, "");
}

Value condition_negative(Value number) {
  return ir_compare(LLVMIntSLT, number, ir_int64(0));
}

Value condition_positive(Value number) {
  return ir_compare(LLVMIntSGT, number, ir_int64(0));
}

Value condition_apart(const Value first[2], const Value second[2]) {
  return ir_or(ir_compare(LLVMIntSLE, first[1], second[0]),
               ir_compare(LLVMIntSLE, second[1], first[0]));
}

void condition_build_mapping(Value handle, Value pointer, Value range[2]) {
  for (int i = 0; i < 2; i++) {
    range[i] = ir_call("accord_data_edge", ir_i64, handle, pointer, ir_int32(i));
    ir_make_pure(range[i]);
    ir_add_attribute(range[i], LLVMAttributeFunctionIndex, "nounwind");
    ir_tag(range[i], TAG_HOST, NULL);
  }
}
