// Copies instructions, and makes the copies use each other.
#include "llvm/ir.h"

#include <llvm-c/DebugInfo.h>

Value ir_clone(Value instruction) {
  Value copy = LLVMInstructionClone(instruction);
  LLVMInsertIntoBuilder(ir_builder, copy);
  return copy;
}

Value ir_clone_with(Value instruction, Value *operands) {
  Value copy = ir_clone(instruction);
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  return copy;
}

Value ir_counterpart(ValueMap *copies, Value value) {
  Value copy = map_get(copies, value);
  return copy ? copy : value;
}

Block ir_block_counterpart(ValueMap *copies, Block block) {
  return LLVMValueAsBasicBlock(ir_counterpart(copies, LLVMBasicBlockAsValue(block)));
}

void ir_use_counterparts(ValueMap *copies, Value user) {
  FOR_EACH_OF (operand, ir_operands(user))
    LLVMSetOperand(user, operand_index, ir_counterpart(copies, operand));
}

Value ir_clone_among(ValueMap **copies, Value instruction) {
  Value copy = ir_clone(instruction);
  ir_use_counterparts(*copies, copy);
  map_put(copies, instruction, copy);
  return copy;
}

void ir_join_with_copy(Value original, Value copy, Block after) {
  Value result = NULL;
  FOR_EACH_OF (user, ir_users(original)) {
    if (ir_block_of(user) == ir_block_of(original) && !ir_is(user, LLVMPHI))
      continue;
    if (!result)
      result = ir_phi(after, LLVMTypeOf(original));
    ir_replace_operand(user, original, result);
  }
  if (!result)
    return;
  ir_add_incoming(result, original, ir_block_of(original));
  ir_add_incoming(result, copy, ir_block_of(copy));
}

Value ir_clone_function(Value function) {
  ShimClone *clone = shim_clone_function(function);
  Value copy = shim_cloned(clone, function);
  shim_drop_clone_map(clone);
  return copy;
}

static Value rebuild(Value value, Value call, ValueMap **copies) {
  if (call && LLVMIsAArgument(value) && ir_passed_for(call, value))
    return ir_passed_for(call, value);
  if (!LLVMIsAInstruction(value))
    return value;
  if (map_get(*copies, value))
    return map_get(*copies, value);
  Value *operands = ir_operands(value);
  FOR_EACH (operand, operands)
    operands[operand_index] = rebuild(operand, call, copies);
  Value copy = ir_clone_with(value, operands);
  LLVMInstructionSetDebugLoc(copy, LLVMGetCurrentDebugLocation2(ir_builder));
  map_put(copies, value, copy);
  return copy;
}

Value ir_rebuild(Value value, Value call) {
  ValueMap *copies = NULL;
  return rebuild(value, call, &copies);
}
