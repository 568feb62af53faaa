// The descriptors that flang builds in temporaries, and what it has put in them.
#include "middle/constructs/descriptors.h"

#include "middle/memory.h"

bool descriptor_is_local(Value memory) {
  return LLVMIsAAllocaInst(memory) && descriptor_rank(LLVMGetAllocatedType(memory)) >= 0;
}

Value descriptor_temporary(Value argument) {
  if (ir_is_choice(argument))
    FOR_EACH_OF (choice, ir_operands(argument))
      if (ir_is_pointer(choice) && !LLVMIsAConstant(choice))
        return descriptor_temporary(choice);
  return descriptor_is_local(argument) ? argument : NULL;
}

// The base and the size of an element are one word each.
static unsigned field_at(int64_t offset) {
  if (offset == DESCRIPTOR_TYPE)
    return DESCRIPTOR_FIELD_TYPE;
  return offset / sizeof(int64_t);
}

Value descriptor_field(Value memory, int64_t offset) {
  if (!memory)
    return NULL;
  FOR_EACH_OF (user, memory_users(memory)) {
    int64_t own;
    if (!ir_is(user, LLVMStore) || ir_split_offset(ir_address_of(user), &own) != memory)
      continue;
    Value value = LLVMGetOperand(user, 0);
    if (descriptor_rank(LLVMTypeOf(value)) >= 0 && offset < DESCRIPTOR_DIMENSIONS)
      return shim_inserted_value(value, field_at(offset));
    if (own == offset)
      return value;
  }
  return NULL;
}

Value descriptor_sole_store(Value memory) {
  Value found = NULL;
  FOR_EACH_OF (user, ir_users(memory)) {
    bool is_copy_in = LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == memory;
    bool is_store = ir_is(user, LLVMStore) && ir_address_of(user) == memory;
    if (is_copy_in || (is_store && found))
      return NULL;
    if (is_store)
      found = user;
  }
  return found;
}

bool descriptor_has_base(Value description) {
  Value base = shim_inserted_value(description, DESCRIPTOR_FIELD_BASE);
  return base && !LLVMIsNull(base);
}

Value descriptor_build_field(Value aggregate, unsigned index) {
  return LLVMBuildExtractValue(ir_builder, aggregate, index, "");
}
