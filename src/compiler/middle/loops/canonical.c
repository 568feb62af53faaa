// Rewrites a counted loop to run a counter from 0 to its trip count.
#include "middle/loops/canonical.h"

#include "middle/loops/conditions.h"

#include <assert.h>

// The sum is right in the variable's own width even if it wraps.
Value induction_build_value(const Induction *induction, Value iteration, bool in_range) {
  Value advance = ir_multiply(iteration, induction->step);
  if (ir_is_pointer(induction->phi))
    return ir_offset(induction->start, advance);
  Value wide = ir_add(ir_widen(induction->start, induction->is_signed), advance);
  Value value = ir_resize(wide, LLVMTypeOf(induction->phi));
  if (value != wide && LLVMIsAInstruction(value) && induction->is_signed && in_range)
    shim_set_no_signed_wrap(value);
  return value;
}

// What the header computes is computed again after the loop, for those who use it there. No other
// block of the loop dominates the exit, so nothing else can be used there.
static void recompute_at_exit(const Loop *loop) {
  ValueMap *copies = NULL;
  Value position = ir_first_after_phis(loop->exit);
  FOR_EACH_OF (value, ir_instructions(loop->header)) {
    const Induction *induction = loop_induction(loop, value);
    if ((ir_is(value, LLVMPHI) && !induction) ||
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVoidTypeKind)
      continue;
    ir_before(position);
    if (induction)
      map_put(&copies, value, induction_build_value(induction, loop->trips, false));
    else
      ir_clone_among(&copies, value);
    Value copy = map_get(copies, value);
    FOR_EACH_OF (user, ir_users(value))
      if (!loop_has(loop, user))
        ir_replace_operand(user, value, copy);
  }
}

Value counter_build(Block header, Block preheader, Block latch) {
  Value counter = ir_phi(header, ir_i64);
  ir_at_end(latch);
  ir_add_incoming(counter, ir_int64(0), preheader);
  ir_add_incoming(counter, LLVMBuildNSWAdd(ir_builder, counter, ir_int64(1), ""), latch);
  return counter;
}

void loop_make_canonical(Loop *loop) {
  assert(loop->trips && !loop->counter);
  FOR_EACH_OF (phi, ir_phis(loop->exit))
    ir_replace(phi, LLVMGetIncomingValue(phi, 0));
  recompute_at_exit(loop);
  Value branch = ir_terminator(loop->header), position = ir_first_after_phis(loop->header);
  loop->counter = counter_build(loop->header, loop->preheader, loop->latch);
  ir_before(position);
  FOR_EACH (induction, loop->inductions) {
    // The start may have been rewritten with an enclosing loop.
    induction.start = ir_incoming(induction.phi, loop->preheader);
    LLVMReplaceAllUsesWith(induction.phi, induction_build_value(&induction, loop->counter, true));
  }
  ir_before(branch);
  Block body = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop->exit);
  LLVMSetCondition(branch, LLVMBuildICmp(ir_builder, LLVMIntSLT, loop->counter, loop->trips, ""));
  LLVMSetSuccessor(branch, 0, body);
  LLVMSetSuccessor(branch, 1, loop->exit);
  FOR_EACH (induction, loop->inductions)
    ir_erase(induction.phi);
}

static bool is_increment(Value value, Value counter) {
  return ir_is(value, LLVMAdd) && LLVMGetOperand(value, 0) == counter &&
         LLVMGetOperand(value, 1) == ir_int64(1);
}

static bool counts_from_zero(Value counter) {
  Value first = LLVMGetIncomingValue(counter, 0), second = LLVMGetIncomingValue(counter, 1);
  return (first == ir_int64(0) && is_increment(second, counter)) ||
         (second == ir_int64(0) && is_increment(first, counter));
}

bool counter_is_canonical(Value counter) {
  if (!ir_is(counter, LLVMPHI) || LLVMCountIncoming(counter) != 2 || !counts_from_zero(counter))
    return false;
  Value test = condition_of_branch(ir_terminator(ir_block_of(counter)));
  return ir_is(test, LLVMICmp) && LLVMGetICmpPredicate(test) == LLVMIntSLT &&
         LLVMGetOperand(test, 0) == counter;
}

Value nest_build_iteration(Loop **nest, Value position) {
  Value iteration = ir_int64(0);
  ir_before(position);
  FOR_EACH (loop, nest)
    iteration = ir_add(ir_multiply(iteration, loop->trips),
                       loop_has(loop, position) ? loop->counter : ir_int64(0));
  return iteration;
}
