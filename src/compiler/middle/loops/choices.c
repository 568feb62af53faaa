// Phis and selects, which hand on one of their operands, and twins that choose as they do.
#include "middle/loops/choices.h"

#include <assert.h>

int choice_first_operand(Value choice) {
  assert(ir_is_choice(choice));
  return ir_is(choice, LLVMSelect) ? 1 : 0;
}

bool choice_is_twin(Value choice, Value twin) {
  if (ir_is(choice, LLVMPHI))
    return ir_is(twin, LLVMPHI) && ir_block_of(twin) == ir_block_of(choice);
  return ir_operand_if(twin, LLVMSelect, 0) == LLVMGetOperand(choice, 0);
}

Value choice_operand_beside(Value choice, Value twin, int operand) {
  assert(choice_is_twin(choice, twin));
  if (ir_is(choice, LLVMSelect))
    return LLVMGetOperand(twin, operand);
  return ir_incoming(twin, LLVMGetIncomingBlock(choice, operand));
}

Value choice_build_twin(Value choice, Type type) {
  ir_before(choice);
  if (ir_is(choice, LLVMPHI))
    return ir_phi(ir_block_of(choice), type);
  Value unknown = LLVMGetPoison(type);
  return LLVMBuildSelect(ir_builder, LLVMGetOperand(choice, 0), unknown, unknown, "");
}

Value choice_position(Value choice, Value twin, int operand) {
  if (ir_is(choice, LLVMSelect))
    return twin;
  return ir_terminator(LLVMGetIncomingBlock(choice, operand));
}

void choice_set(Value choice, Value twin, int operand, Value value) {
  if (ir_is(choice, LLVMSelect)) {
    LLVMSetOperand(twin, operand, value);
    return;
  }
  assert(LLVMCountIncoming(twin) == (unsigned)operand);
  ir_add_incoming(twin, value, LLVMGetIncomingBlock(choice, operand));
}
