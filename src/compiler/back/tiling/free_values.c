// Finds the values of a nest that can be worked out for any of its iterations, at any time.
//
// Such a value rests only on the counters, on what comes from before the nest, and on memory that
// the kernel never writes. To work it out cannot fault, either because none of its operations can,
// or because the iteration itself is sure to carry them out, with the same operands.
#include "back/tiling/space.h"

#include "middle/loops/invariants.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

typedef struct Variation {
  const void *key;
  Directions value;
} Variation;

static bool is_in_nest(const Space *space, Value value) {
  return loop_has(space->axes[0].loop, value);
}

bool value_is_free(const Space *space, Value value) {
  Variation *variations = space->variations;
  return !is_in_nest(space, value) || hmgeti(variations, (const void *)value) >= 0;
}

Directions value_varies(const Space *space, Value value) {
  assert(value_is_free(space, value));
  Variation *variations = space->variations;
  return hmget(variations, (const void *)value);
}

bool instruction_always_runs(const Space *space, Value instruction) {
  return set_has(space->sure_blocks, ir_block_of(instruction));
}

// The code between the axes has no branches, and each axis has iterations.
static bool is_sure(const Space *space, Block block) {
  const Loop *loop = space_innermost(space);
  if (!set_has(loop->members, block))
    return true;
  FOR_EACH (sweep, space->sweeps)
    if (set_has(sweep.loop->members, block))
      loop = sweep.loop;
  return loop_always_runs(space->forest, loop, block);
}

static bool may_be_free(const Space *space, Value instruction) {
  if (instruction_can_run_anywhere(instruction))
    return true;
  return (ir_is_read_only_load(instruction) || ir_is_pure(instruction)) &&
         instruction_always_runs(space, instruction);
}

static void examine(Space *space, Value instruction) {
  Directions varies = 0;
  FOR_EACH_OF (operand, ir_operands(instruction)) {
    if (!value_is_free(space, operand))
      return;
    varies |= value_varies(space, operand);
  }
  hmput(space->variations, (const void *)instruction, varies);
}

void free_values_find(Space *space) {
  assert(!space->variations && forest_is_current(space->forest));
  FOR_EACH (block, space->axes[0].loop->blocks)
    if (is_sure(space, block))
      set_add(&space->sure_blocks, block);
  FOR_EACH (axis, space->axes)
    hmput(space->variations, (const void *)axis.counter, 1U << axis_index);
  FOR_EACH (sweep, space->sweeps)
    hmput(space->variations, (const void *)sweep.loop->counter, IN_SWEEP);
  FOR_EACH_OF (instruction, ir_instructions_of(space->axes[0].loop->blocks))
    if (may_be_free(space, instruction))
      examine(space, instruction);
}

Value instruction_copy(Value instruction) {
  Value copy = ir_clone(instruction);
  if (LLVMInstructionGetDebugLoc(instruction))
    LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(instruction));
  return copy;
}

Value value_build_with(const Space *space, ValueMap **values, Value value) {
  if (!is_in_nest(space, value))
    return value;
  if (map_get(*values, value))
    return map_get(*values, value);
  assert(!ir_is(value, LLVMPHI));
  Value *operands = ir_operands(value);
  FOR_EACH (operand, operands)
    operands[operand_index] = value_build_with(space, values, operand);
  Value copy = instruction_copy(value);
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  map_put(values, value, copy);
  return copy;
}
