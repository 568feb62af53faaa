// Values that stay the same for a whole launch, and that a kernel can compute before all else.
//
// They are made of read-only loads, and of arithmetic that cannot fault and does not ask which lane
// runs it. So all lanes get the same. A load may run first if every lane runs it anyway, or if it
// reads a slot of the table. So may one that reads a variable, of which either all is on the device
// or the address is null. If it is, the kernel never reaches the load, and any value serves.
#include "back/gpu/launch_values.h"

#include "back/pointees.h"
#include "middle/loops/invariants.h"

#include <assert.h>

// Bounds the work, which may double with each step.
enum { DEEPEST_EXPRESSION = 16 };

static bool always_runs(Value load) {
  return ir_block_of(load) == LLVMGetEntryBasicBlock(ir_function_of(load));
}

// The address of the variable that the load reads a scalar of, or null.
static Value variable_read_by(Value load) {
  int64_t offset;
  Value base = ir_split_offset(ir_address_of(load), &offset);
  return pointee_has_scalar_at(pointee_of(base), offset, ir_size_of(LLVMTypeOf(load))) ? base
                                                                                       : NULL;
}

static bool may_run_first(Value instruction) {
  if (ir_is(instruction, LLVMLoad))
    return ir_is_read_only_load(instruction) &&
           (always_runs(instruction) || pointee_of(instruction).name ||
            variable_read_by(instruction));
  Value callee = ir_callee(instruction);
  if (ir_is(instruction, LLVMCall) &&
      !(callee && LLVMGetIntrinsicID(callee) && !shim_is_target_intrinsic(callee)))
    return false;
  // Each copy of a freeze may give another value.
  return instruction_can_run_anywhere(instruction) && !ir_is(instruction, LLVMFreeze);
}

static bool is_within(Value value, int depth) {
  if (!LLVMIsAInstruction(value))
    return !LLVMIsUndef(value);
  if (depth > DEEPEST_EXPRESSION || !may_run_first(value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!is_within(operand, depth + 1))
      return false;
  return true;
}

bool is_launch_value(Value value) {
  return is_within(value, 0);
}

static Value build(Value value, ValueMap **copies) {
  if (!LLVMIsAInstruction(value))
    return value;
  if (map_get(*copies, value))
    return map_get(*copies, value);
  Value *operands = ir_operands(value);
  FOR_EACH (operand, operands)
    operands[operand_index] = build(operand, copies);
  Value copy = ir_clone_with(value, operands);
  if (ir_is(value, LLVMLoad) && !always_runs(value) && variable_read_by(value)) {
    Value next = LLVMGetNextInstruction(copy);
    ir_before(copy);
    load_guard(copy, LLVMBuildIsNotNull(ir_builder, build(variable_read_by(value), copies), ""));
    ir_before(next);
  }
  map_put(copies, value, copy);
  return copy;
}

Value launch_value_build(Value value) {
  assert(is_launch_value(value));
  ValueMap *copies = NULL;
  return build(value, &copies);
}
