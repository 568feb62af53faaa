// Copies a loop, as a whole or for one iteration.
#include "middle/loops/copies.h"

#include "middle/loops/canonical.h"

#include <llvm-c/DebugInfo.h>

typedef struct Copier {
  const Loop *loop;
  Pin *pins;
  ValueMap *copies;
} Copier;

bool loop_can_be_pinned(const Loop *loop) {
  if (!loop->trips || loop->directive || ir_phis(loop->exit))
    return false;
  FOR_EACH_OF (value, ir_instructions(loop->header)) {
    if (ir_is(value, LLVMPHI) && !loop_induction(loop, value))
      return false;
    FOR_EACH_OF (user, ir_users(value))
      if (!loop_has(loop, user))
        return false;
  }
  return true;
}

Block loop_body(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  return LLVMGetSuccessor(branch, !set_has(loop->members, LLVMGetSuccessor(branch, 0)));
}

static Value copy_of(ValueMap *copies, Value value) {
  Value copy = map_get(copies, value);
  return copy ? copy : value;
}

Block block_copy(ValueMap *copies, Block block) {
  return LLVMValueAsBasicBlock(copy_of(copies, LLVMBasicBlockAsValue(block)));
}

static const Pin *pin_at(const Copier *copier, Block header) {
  for (ptrdiff_t i = 0; i < arrlen(copier->pins); i++)
    if (copier->pins[i].loop->header == header)
      return &copier->pins[i];
  return NULL;
}

// Starts and steps come from blocks that have been copied already.
static Value build_pinned(const Copier *copier, const Pin *pin, Value phi) {
  Induction induction = *loop_induction(pin->loop, phi);
  Value start = LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) == pin->loop->latch);
  induction.start = copy_of(copier->copies, start);
  induction.step = copy_of(copier->copies, induction.step);
  return induction_build_value(&induction, pin->iteration, true);
}

static void copy_instructions(Copier *copier, Block block) {
  const Pin *pin = pin_at(copier, block);
  LLVMPositionBuilderAtEnd(ir_builder, block_copy(copier->copies, block));
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    LLVMSetCurrentDebugLocation2(ir_builder, LLVMInstructionGetDebugLoc(instruction));
    Value copy;
    if (pin && ir_is(instruction, LLVMPHI))
      copy = build_pinned(copier, pin, instruction);
    else if (pin && LLVMIsATerminatorInst(instruction))
      copy = LLVMBuildBr(ir_builder, loop_body(pin->loop));
    else if (ir_is(instruction, LLVMPHI))
      copy = LLVMBuildPhi(ir_builder, LLVMTypeOf(instruction), ir_name(instruction));
    else
      copy = ir_clone(instruction);
    map_put(&copier->copies, instruction, copy);
  }
}

static void connect_phi(const Copier *copier, Value phi, Block before) {
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    Block from = LLVMGetIncomingBlock(phi, i);
    from = set_has(copier->loop->members, from) ? block_copy(copier->copies, from) : before;
    ir_add_incoming(copy_of(copier->copies, phi),
                    copy_of(copier->copies, LLVMGetIncomingValue(phi, i)), from);
  }
}

static void connect(const Copier *copier, Block block, Block before) {
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    Value copy = copy_of(copier->copies, instruction);
    if (!ir_is(instruction, LLVMPHI))
      FOR_EACH_OF (operand, ir_operands(copy))
        LLVMSetOperand(copy, operand_index, copy_of(copier->copies, operand));
    else if (!pin_at(copier, block))
      connect_phi(copier, instruction, before);
  }
}

static Block current_exit(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  return LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop_body(loop));
}

ValueMap *loop_copy(const Loop *loop, Pin *pins, Value position) {
  assert(loop->trips);
  Copier copier = {loop, pins};
  Block before = ir_block_of(position), after = shim_split_block(position);
  map_put(&copier.copies, current_exit(loop), LLVMBasicBlockAsValue(after));
  FOR_EACH (block, loop->blocks)
    map_put(&copier.copies, block,
            LLVMBasicBlockAsValue(LLVMInsertBasicBlockInContext(ir_context, after, "")));
  FOR_EACH (block, loop->blocks)
    copy_instructions(&copier, block);
  FOR_EACH (block, loop->blocks)
    connect(&copier, block, before);
  LLVMSetSuccessor(ir_terminator(before), 0, block_copy(copier.copies, loop->header));
  FOR_EACH (pin, pins)
    ir_replace_operand(ir_terminator(block_copy(copier.copies, pin.loop->latch)),
                       LLVMBasicBlockAsValue(block_copy(copier.copies, pin.loop->header)),
                       LLVMBasicBlockAsValue(block_copy(copier.copies, current_exit(pin.loop))));
  return copier.copies;
}

void loop_skip(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  LLVMSetCondition(branch, ir_bool(LLVMGetSuccessor(branch, 0) != loop_body(loop)));
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks))
    if (!LLVMIsATerminatorInst(instruction))
      ir_erase(instruction);
}
