// Moves the loads of an unrolled loop in front of the branches that its atomic updates bring.
//
// A lane then has all of them in flight at once. Only read-only loads move, so no store or update
// can tell. They move to the header from blocks that run whenever it does, so none faults that
// would not have.
#include "back/gpu/early_loads.h"

#include "middle/loops/loops.h"

// Whether it has updates, and each iteration that starts reaches the latch.
static bool suits(const Loop *loop) {
  if (loop->children || !loop->latch)
    return false;
  bool has_updates = false;
  FOR_EACH (block, loop->blocks)
    FOR_EACH_OF (next, ir_successors(block))
      if (block != loop->latch && !loop_has(loop, ir_terminator(next)))
        return false;
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks)) {
    if (ir_is(instruction, LLVMUnreachable) ||
        (ir_is(instruction, LLVMCall) && !ir_is_pure(instruction)))
      return false;
    has_updates = has_updates || ir_is(instruction, LLVMAtomicRMW);
  }
  return has_updates;
}

// Moves a value there with all that it needs. False if that cannot be done.
static bool move_to_header(const Loop *loop, Value value) {
  if (!loop_has(loop, value) || ir_block_of(value) == loop->header)
    return true;
  if (!ir_is_read_only_load(value) && !ir_is_pure(value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!move_to_header(loop, operand))
      return false;
  shim_move_before(value, ir_terminator(loop->header));
  return true;
}

void early_loads_pass_updates(Value function) {
  Forest *forest = forest_build(NULL, function);
  FOR_EACH (loop, forest->loops) {
    if (!suits(loop))
      continue;
    FOR_EACH_OF (load, ir_instructions_of(loop->blocks))
      if (ir_is_read_only_load(load) &&
          shim_dominates(forest->analyses, ir_block_of(load), loop->latch))
        move_to_header(loop, load);
  }
  forest_free(forest);
}
