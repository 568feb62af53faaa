// Phis and selects, which hand on one of their operands, and twins that choose as they do.
#include "middle/loops/choices.h"

#include <assert.h>

int choice_first_operand(Value choice) {
  assert(ir_is_choice(choice));
  return ir_is(choice, LLVMSelect) ? 1 : 0;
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
