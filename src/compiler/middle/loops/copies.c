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
  FOR_EACH_OF (value, ir_instructions(loop->header))
    if ((ir_is(value, LLVMPHI) && !loop_induction(loop, value)) || loop_users_outside(loop, value))
      return false;
  return true;
}

Block loop_body(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  return LLVMGetSuccessor(branch, !set_has(loop->members, LLVMGetSuccessor(branch, 0)));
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
  induction.start = ir_counterpart(copier->copies, start);
  induction.step = ir_counterpart(copier->copies, induction.step);
  return induction_build_value(&induction, pin->iteration, true);
}

static void copy_instructions(Copier *copier, Block block) {
  const Pin *pin = pin_at(copier, block);
  LLVMPositionBuilderAtEnd(ir_builder, ir_block_counterpart(copier->copies, block));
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
    from =
        set_has(copier->loop->members, from) ? ir_block_counterpart(copier->copies, from) : before;
    ir_add_incoming(ir_counterpart(copier->copies, phi),
                    ir_counterpart(copier->copies, LLVMGetIncomingValue(phi, i)), from);
  }
}

static void connect(const Copier *copier, Block block, Block before) {
  FOR_EACH_OF (instruction, ir_instructions(block)) {
    Value copy = ir_counterpart(copier->copies, instruction);
    if (!ir_is(instruction, LLVMPHI))
      ir_use_counterparts(copier->copies, copy);
    else if (!pin_at(copier, block))
      connect_phi(copier, instruction, before);
  }
}

static Block current_exit(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  return LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop_body(loop));
}

static void end_after_one_iteration(ValueMap *copies, const Loop *loop) {
  ir_replace_operand(ir_terminator(ir_block_counterpart(copies, loop->latch)),
                     ir_counterpart(copies, LLVMBasicBlockAsValue(loop->header)),
                     ir_counterpart(copies, LLVMBasicBlockAsValue(current_exit(loop))));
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
  LLVMSetSuccessor(ir_terminator(before), 0, ir_block_counterpart(copier.copies, loop->header));
  FOR_EACH (pin, pins)
    end_after_one_iteration(copier.copies, pin.loop);
  return copier.copies;
}

void loop_skip(const Loop *loop) {
  Value branch = ir_terminator(loop->header);
  LLVMSetCondition(branch, ir_bool(LLVMGetSuccessor(branch, 0) != loop_body(loop)));
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks))
    if (!LLVMIsATerminatorInst(instruction))
      ir_erase(instruction);
}
