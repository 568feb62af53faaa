// Makes each use of an optional array start from the dummy argument itself.
#include "middle/constructs/optionals.h"

#include "middle/variables.h"

#include <llvm-c/DebugInfo.h>

// `present(dummy) ? &temporary : null`, where the block fills the temporary from the dummy.
typedef struct Redescription {
  Value dummy, temporary;
  Block block;
  bool has_descriptor; // the dummy is the address of one, and not of the data
} Redescription;

// The pointer that is known not to be null in the block, or null.
static Value tested_for(Block block) {
  Block *before = ir_predecessors(block);
  if (arrlen(before) != 1)
    return NULL;
  Value branch = ir_is(ir_terminator(before[0]), LLVMBr);
  if (!branch || !LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 0) != block)
    return NULL;
  Value test = ir_is(LLVMGetCondition(branch), LLVMICmp);
  if (!test || LLVMGetICmpPredicate(test) != LLVMIntNE || !LLVMIsNull(LLVMGetOperand(test, 1)) ||
      !ir_is(LLVMGetOperand(test, 0), LLVMPtrToInt))
    return NULL;
  return LLVMGetOperand(LLVMGetOperand(test, 0), 0);
}

static bool depends_only_on(Value instruction, Value dummy) {
  if (ir_is(instruction, LLVMLoad))
    return ir_base_of(ir_address_of(instruction)) == dummy;
  return ir_is_pure(instruction) || ir_is(instruction, LLVMBr);
}

// Relies on the block reading only the dummy's descriptor, which never changes.
static bool only_redescribes(Redescription *found) {
  Value base = NULL;
  FOR_EACH_OF (instruction, ir_instructions(found->block))
    if (ir_is(instruction, LLVMStore) && ir_address_of(instruction) == found->temporary)
      base = shim_inserted_value(LLVMGetOperand(instruction, 0), 0);
    else if (!depends_only_on(instruction, found->dummy))
      return false;
  found->has_descriptor = base != found->dummy && ir_is(base, LLVMLoad);
  return found->has_descriptor || base == found->dummy;
}

// An internal procedure has the dummies of its host from a table.
static bool is_dummy(Value pointer) {
  if (ir_is(pointer, LLVMSelect))
    return variable_at(LLVMGetOperand(pointer, 1));
  return LLVMIsAArgument(pointer) || variable_at(pointer);
}

static bool recognise(Value phi, Redescription *found) {
  if (!ir_is(phi, LLVMPHI) || LLVMCountIncoming(phi) != 2)
    return false;
  unsigned present = LLVMIsNull(LLVMGetIncomingValue(phi, 0));
  *found =
      (Redescription){NULL, LLVMGetIncomingValue(phi, present), LLVMGetIncomingBlock(phi, present)};
  if (!LLVMIsNull(LLVMGetIncomingValue(phi, !present)) || !LLVMIsAAllocaInst(found->temporary) ||
      descriptor_rank(LLVMGetAllocatedType(found->temporary)) < 1)
    return false;
  found->dummy = tested_for(found->block);
  return found->dummy && is_dummy(found->dummy) && only_redescribes(found);
}

// The two descriptors agree in whether they exist, and in where the elements are.
static bool reads_shared_fact(const Redescription *found, Value user) {
  int64_t offset;
  if (!found->has_descriptor || !ir_is(user, LLVMGetElementPtr) ||
      ir_split_offset(user, &offset) == user)
    return ir_is(user, LLVMPtrToInt);
  if (offset < DESCRIPTOR_DIMENSIONS)
    return offset <= DESCRIPTOR_ELEMENT_BYTES;
  return (offset - DESCRIPTOR_DIMENSIONS) % DESCRIPTOR_DIMENSION_BYTES != 0;
}

static Value describe_again(const Redescription *found, Value user, ValueMap **copies) {
  ir_before(user);
  Value own = ir_alloca(LLVMGetAllocatedType(found->temporary));
  // Only what is present has its fields read.
  Value is_present = ir_bool(true);
  if (!ir_is(user, LLVMGetElementPtr)) {
    is_present = LLVMBuildIsNotNull(ir_builder, ir_counterpart(*copies, found->dummy), "");
    ir_begin_if(is_present);
  }
  map_put(copies, found->temporary, own);
  FOR_EACH_OF (instruction, ir_instructions(found->block)) {
    if (instruction == ir_terminator(found->block))
      break;
    Value copy = ir_clone_among(copies, instruction);
    LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(user));
  }
  ir_before(user);
  return ir_select(is_present, own, ir_null());
}

Value *optional_inputs(Value description) {
  Redescription found;
  Value *inputs = NULL;
  if (!recognise(description, &found))
    return NULL;
  FOR_EACH_OF (instruction, ir_instructions(found.block)) {
    if (instruction == ir_terminator(found.block))
      break;
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (operand != found.temporary &&
          (LLVMIsAArgument(operand) ||
           (LLVMIsAInstruction(operand) && ir_block_of(operand) != found.block)))
        arrput(inputs, operand);
  }
  return inputs;
}

void optional_redirect(Value description, Value used, ValueMap **copies) {
  Redescription found;
  if (!recognise(description, &found))
    return;
  FOR_EACH_OF (user, ir_users(used)) {
    if (reads_shared_fact(&found, user)) {
      ir_replace_operand(user, used, ir_counterpart(*copies, found.dummy));
    } else if (!ir_is(user, LLVMPHI)) {
      ir_replace_operand(user, used, describe_again(&found, user, copies));
    } else {
      FOR_EACH_OF (operand, ir_operands(user)) {
        Value last = ir_terminator(LLVMGetIncomingBlock(user, operand_index));
        if (operand == used)
          LLVMSetOperand(user, operand_index, describe_again(&found, last, copies));
      }
    }
  }
}

void optionals_expose(Value function) {
  variables_read(function);
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    ValueMap *copies = NULL;
    optional_redirect(instruction, instruction, &copies);
    hmfree(copies);
  }
  variables_drop(function);
}
