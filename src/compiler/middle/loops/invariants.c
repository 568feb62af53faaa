// Moves the computation of a value in front of a loop that does not change it.
#include "middle/loops/invariants.h"

#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"

#include <assert.h>

enum { DEEPEST_EXPRESSION = 24 };

bool instruction_can_run_anywhere(Value instruction) {
  return ir_is_pure(instruction) &&
         (shim_can_speculate(instruction) || ir_has_tag(instruction, TAG_SAFE));
}

bool instruction_is_plain_load(Value instruction) {
  return ir_is(instruction, LLVMLoad) && !shim_has_effects(instruction);
}

static bool is_read_only_word(Value instruction) {
  return ir_is_read_only_load(instruction) &&
         (ir_is_integer(instruction) || ir_is_pointer(instruction)) &&
         ir_width_of(instruction) <= 64;
}

static bool rests_on_arguments(Value value, bool may_load) {
  Value *parts = NULL;
  Set *seen = NULL;
  arrput(parts, value);
  FOR_EACH (part, parts) {
    if ((LLVMIsAGlobalVariable(part) && !memory_is_nothing(part)) || LLVMIsAConstantExpr(part))
      return false;
    if (!LLVMIsAInstruction(part) || !set_add(&seen, part))
      continue;
    if (!instruction_can_run_anywhere(part) && !(may_load && is_read_only_word(part)))
      return false;
    FOR_EACH_OF (operand, ir_operands(part))
      arrput(parts, operand);
  }
  return true;
}

bool value_rests_on_arguments(Value value) {
  return rests_on_arguments(value, false);
}

bool value_rests_on_launch(Value value) {
  return rests_on_arguments(value, true);
}

void load_guard(Value load, Value condition) {
  LLVMSetOperand(load, 0, ir_select(condition, ir_address_of(load), memory_nothing()));
  ir_set_tag(load, "noundef", NULL);
  ir_set_tag(load, "nonnull", NULL);
}

// The header runs even if the loop has no iterations, so what it computes would be computed anyway.
static bool may_run_before(const Loop *loop, Value instruction, bool promised) {
  if (promised)
    return ir_is_pure(instruction) || instruction_is_plain_load(instruction);
  return instruction_can_run_anywhere(instruction) ||
         (ir_block_of(instruction) == loop->header && ir_is_pure(instruction));
}

static bool could_be_invariant(const Loop *loop, Value value, bool promised, int depth) {
  if (!loop_has(loop, value))
    return true;
  if (depth > DEEPEST_EXPRESSION || !may_run_before(loop, value, promised))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!could_be_invariant(loop, operand, promised, depth + 1))
      return false;
  return true;
}

// A promise covers the values that a loop works out, and says nothing of an empty loop.
static void make_harmless(const Loop *loop, Value value) {
  ir_at_end(loop->preheader);
  if (ir_is(value, LLVMLoad) && loop->trips) {
    load_guard(value, condition_positive(loop->trips));
  } else if (LLVMIsABinaryOperator(value) && ir_is_integer(value)) {
    Value divisor = LLVMGetOperand(value, 1);
    LLVMSetOperand(value, 1,
                   ir_select(LLVMBuildIsNull(ir_builder, divisor, ""),
                             LLVMConstInt(LLVMTypeOf(divisor), 1, false), divisor));
    ir_tag(value, TAG_SAFE, NULL);
  }
}

static void move_out(const Loop *loop, Value value) {
  if (!loop_has(loop, value))
    return;
  FOR_EACH_OF (operand, ir_operands(value))
    move_out(loop, operand);
  if (ir_block_of(value) != loop->header && !shim_can_speculate(value) &&
      !ir_has_tag(value, TAG_SAFE))
    make_harmless(loop, value);
  shim_move_before(value, ir_terminator(loop->preheader));
}

bool loop_make_invariant(const Loop *loop, Value value, bool promised) {
  assert(loop->preheader);
  if (!could_be_invariant(loop, value, promised, 0))
    return false;
  move_out(loop, value);
  return true;
}
