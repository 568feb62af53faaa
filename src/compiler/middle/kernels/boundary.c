// Moves computations into or out of the blocks that are to become a kernel.
//
// Whatever crosses the boundary becomes a parameter, so it is right on either side, and only its
// cost differs. What moves out has no effects and cannot fault. What moves in has been computed
// already, and so cannot fault either; a load moves only if it would read the same.
#include "middle/kernels/boundary.h"

#include "middle/intrinsics.h"
#include "middle/loops/invariants.h"

#define TAG_KEPT "accord.kept" // a load that the host makes anyway

// At 8 bytes each, these leave room for the rest in the 4 KB that a GPU has for parameters.
enum { MOST_HOISTED = 320 };

static bool is_used_in(Span span, Value value) {
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (span_has(span, LLVMGetUser(use)))
      return true;
  return false;
}

// A kernel that computes its own addresses and descriptors still shows which array each leads to.
static bool makes_address(Value instruction) {
  return (ir_is_pointer(instruction) && !ir_is(instruction, LLVMExtractValue)) ||
         ir_is(instruction, LLVMInsertValue);
}

static bool suits_host(Span span, Value instruction) {

  // The host's library may round differently.
  bool is_foreign = ir_is(instruction, LLVMCall) && !ir_has_tag(instruction, TAG_SAFE);
  if (makes_address(instruction) || is_foreign || !instruction_can_run_anywhere(instruction))
    return false;
  FOR_EACH_OF (operand, ir_operands(instruction))
    if (span_has(span, operand) || LLVMIsAGlobalVariable(operand))
      return false;
  return true;
}

// Sizes and bounds are worked out once on the host, not by every lane. Each that the kernel then
// uses becomes a parameter, and there is room for only so many.
void boundary_hoist(Span span, Value position) {
  Set *parameters = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks)) {
    bool has_room = hmlen(parameters) < MOST_HOISTED || ir_is(instruction, LLVMExtractValue);
    if (!has_room || !suits_host(span, instruction))
      continue;
    shim_move_before(instruction, position);
    if (is_used_in(span, instruction))
      set_add(&parameters, instruction);
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (set_has(parameters, operand) && !is_used_in(span, operand))
        (void)hmdel(parameters, (const void *)operand);
  }
}

void boundary_keep_on_host(Value value) {
  Value *pending = NULL;
  Set *seen = NULL;
  arrput(pending, value);
  FOR_EACH (next, pending)
    if (ir_is(next, LLVMLoad) && ir_is_integer(next))
      ir_tag(next, TAG_KEPT, NULL);
    else if (ir_is_pure(next) && set_add(&seen, next))
      FOR_EACH_OF (operand, ir_operands(next))
        arrput(pending, operand);
}

// Whether nothing is written between the load and the end of the block.
static bool is_fresh(Value load, Block before) {
  for (Value next = load; next && ir_block_of(load) == before; next = LLVMGetNextInstruction(next))
    if (shim_has_effects(next) && !ir_is_annotation(next) &&
        intrinsic_of(next) != INTRINSIC_STORAGE)
      return false;
  return ir_block_of(load) == before;
}

typedef struct Sinker {
  const Region *region;
  Access *accesses;   // of the whole region
  Access *concurrent; // those of the kernel, if one lane's may come before another lane starts
  Span span;
  Block before;
  Value position;
  ValueMap *copies;
} Sinker;

// Whether each lane of the kernel would read what the host reads. Lanes start at different times,
// so the kernel's own stores may come first.
static bool reads_the_same_later(const Sinker *sinker, Value load) {
  return (is_fresh(load, sinker->before) &&
          !memory_may_change(sinker->region, sinker->concurrent, load)) ||
         !memory_may_change(sinker->region, sinker->accesses, load);
}

// Addresses, and whatever rests on the device's memory, are better computed in the kernel.
static Value sink(Sinker *sinker, Value value) {
  if (!LLVMIsAInstruction(value) || span_has(sinker->span, value))
    return value;
  if (map_get(sinker->copies, value))
    return map_get(sinker->copies, value);
  bool is_load = instruction_is_plain_load(value) && !ir_has_tag(value, TAG_HOST) &&
                 !ir_has_tag(value, TAG_KEPT) && reads_the_same_later(sinker, value);
  bool is_needed = is_load || makes_address(value);
  Value result = value, *operands = NULL;
  if (is_load || ir_is_pure(value))
    FOR_EACH_OF (operand, ir_operands(value)) {
      arrput(operands, sink(sinker, operand));
      is_needed |= arrlast(operands) != operand;
    }
  if (operands && is_needed) {
    ir_before(sinker->position);
    result = ir_clone(value);
    FOR_EACH (operand, operands)
      LLVMSetOperand(result, operand_index, operand);
  }
  map_put(&sinker->copies, value, result);
  return result;
}

void boundary_sink_operands(const Region *region, Span span, Block before, Access *accesses,
                            bool is_parallel) {
  Sinker sinker = {.region = region,
                   .accesses = accesses,
                   .span = span,
                   .before = before,
                   .position = LLVMGetFirstInstruction(span.blocks[0])};
  if (is_parallel)
    sinker.concurrent = memory_accesses(span.blocks);
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (sink(&sinker, operand) != operand)
        LLVMSetOperand(instruction, operand_index, sink(&sinker, operand));
}

static Value *variables_used_in(Span span) {
  Value *found = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAAllocaInst(operand) && set_add(&seen, operand))
        arrput(found, operand);
  return found;
}

static bool is_used_only_in(Span span, Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (!span_has(span, user) && !(ir_has_tag(memory, TAG_PER_LANE) && ir_is_annotation(user)))
      return false;
  return true;
}

// A variable of the kernel's own starts afresh at each launch. So it must be that of the loop's
// iterations, or else the launch must be the only one that uses it.
static bool may_start_afresh(Span span, const Loop *loop, Value memory) {
  bool is_private =
      ir_has_tag(memory, TAG_PER_LANE) || (loop->directive && memory_is_scalar(memory));
  return is_private || loop_owns(loop, memory) || !block_is_on_cycle(span.blocks[0]);
}

void boundary_sink_variables(Span span, const Loop *loop, Value function) {
  FOR_EACH_OF (memory, variables_used_in(span))
    if (ir_block_of(memory) == LLVMGetEntryBasicBlock(function) && !ir_has_tag(memory, TAG_HOST) &&
        is_used_only_in(span, memory) && may_start_afresh(span, loop, memory))
      shim_move_before(memory, LLVMGetFirstInstruction(span.blocks[0]));
}
