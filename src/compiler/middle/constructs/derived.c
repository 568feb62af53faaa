// Reads what it must know of a derived type from the tables that flang makes for its runtime.
#include "middle/constructs/derived.h"

#include "middle/callees.h"
#include "middle/constructs/descriptors.h"
#include "middle/flang.h"

typedef struct Default {
  int64_t offset;
  Value value; // a constant global
} Default;

static int64_t number_in(Value record, unsigned field) {
  return LLVMConstIntGetSExtValue(LLVMGetAggregateElement(record, field));
}

// What a descriptor or a c_ptr in a table refers to.
static Value global_in(Value record, unsigned field) {
  Value address = LLVMGetAggregateElement(LLVMGetAggregateElement(record, field), 0);
  if (LLVMIsAConstantExpr(address))
    address = LLVMGetOperand(address, 0);
  return LLVMIsAGlobalVariable(address);
}

static bool find_defaults(Value table, int64_t offset, Default **defaults);

static bool find_in_component(Value component, int64_t offset, Default **defaults) {
  if (number_in(component, FLANG_COMPONENT_GENRE) != FLANG_GENRE_DATA)
    return false;
  Default own = {offset + number_in(component, FLANG_COMPONENT_OFFSET),
                 global_in(component, FLANG_COMPONENT_DEFAULT)};
  Value type = global_in(component, FLANG_COMPONENT_TYPE);
  ptrdiff_t before = arrlen(*defaults);
  if (own.value)
    arrput(*defaults, own);
  else if (type)
    return find_defaults(type, own.offset, defaults) &&
           (!number_in(component, FLANG_COMPONENT_RANK) || arrlen(*defaults) == before);
  return true;
}

static bool find_defaults(Value table, int64_t offset, Default **defaults) {
  Value type = LLVMGetInitializer(table);
  if (!type || number_in(type, FLANG_TYPE_NEEDS_NO_DEFAULTS))
    return type;
  Value components = global_in(type, FLANG_TYPE_COMPONENTS);
  if (!components || LLVMIsDeclaration(components))
    return false;
  for (unsigned i = 0; i < LLVMGetArrayLength2(LLVMGlobalGetValueType(components)); i++)
    if (!find_in_component(LLVMGetAggregateElement(LLVMGetInitializer(components), i), offset,
                           defaults))
      return false;
  return true;
}

// The value that a temporary descriptor was last given in the block, through any copies.
static Value description_before(Value position, Value memory) {
  for (Value at = position; (at = LLVMGetPreviousInstruction(at));) {
    if (LLVMIsAMemCpyInst(at) && LLVMGetOperand(at, 0) == memory)
      memory = LLVMGetOperand(at, 1);
    else if (ir_is(at, LLVMStore) && ir_address_of(at) == memory)
      return descriptor_rank(ir_accessed_type(at)) >= 0 ? LLVMGetOperand(at, 0) : NULL;
  }
  return NULL;
}

// The type's table follows the dimensions.
static Value table_of(Value description) {
  Type type = LLVMTypeOf(description);
  unsigned field = DESCRIPTOR_FIELD_DIMENSIONS + (descriptor_rank(type) > 0);
  if (field >= LLVMCountStructElementTypes(type))
    return NULL;
  Value table = LLVMIsAGlobalVariable(shim_inserted_value(description, field));
  return table && !LLVMIsDeclaration(table) ? table : NULL;
}

static void initialize_inline(Value call) {
  Value description = description_before(call, LLVMGetOperand(call, 0));
  if (!description || !table_of(description))
    return;
  Value table = table_of(description);
  Value object = shim_inserted_value(description, DESCRIPTOR_FIELD_BASE);
  Default *defaults = NULL;
  if (!object || !find_defaults(table, 0, &defaults))
    return;
  ir_before(call);
  for (int i = descriptor_rank(LLVMTypeOf(description)) - 1; i >= 0; i--) {
    Value dimension = descriptor_build_field(
              descriptor_build_field(description, DESCRIPTOR_FIELD_DIMENSIONS), i),
          after;
    Value index = ir_begin_loop(descriptor_build_field(dimension, FIELD_EXTENT), &after);
    object = ir_offset(object, ir_multiply(index, descriptor_build_field(dimension, FIELD_STRIDE)));
  }
  FOR_EACH (each, defaults)
    ir_copy(ir_offset(object, ir_int64(each.offset)), each.value,
            ir_int64(ir_size_of(LLVMGlobalGetValueType(each.value))));
  ir_erase(call);
}

// Any table that a descriptor is given, through any copies.
static Value table_given(Value descriptor) {
  Value *sources = NULL;
  Set *seen = NULL;
  arrput(sources, descriptor);
  FOR_EACH (memory, sources) {
    if (!LLVMIsAAllocaInst(memory))
      continue;
    FOR_EACH_OF (user, ir_users(memory)) {
      if (LLVMIsAMemCpyInst(user) && set_add(&seen, LLVMGetOperand(user, 1)))
        arrput(sources, LLVMGetOperand(user, 1));
      bool describes = ir_is(user, LLVMStore) && ir_address_of(user) == memory &&
                       descriptor_rank(ir_accessed_type(user)) >= 0;
      if (describes && table_of(LLVMGetOperand(user, 0)))
        return table_of(LLVMGetOperand(user, 0));
    }
  }
  return NULL;
}

// The left side is not polymorphic, and the right side has its type or an extension of it.
static void tag_assignment(Value call) {
  Value table = table_given(LLVMGetOperand(call, 0));
  if (!table)
    table = table_given(LLVMGetOperand(call, 1));
  if (!table)
    return;
  Value type = LLVMGetInitializer(table);
  bool is_plain = number_in(type, FLANG_TYPE_NEEDS_NO_DESTRUCTION) &&
                  number_in(type, FLANG_TYPE_NEEDS_NO_FINALIZATION) &&
                  number_in(type, FLANG_TYPE_HAS_NO_DEFINED_ASSIGNMENT);
  ir_tag(call, is_plain ? TAG_PLAIN_TYPE : TAG_OWNING_TYPE, NULL);
}

void derived_prepare(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (call_has(call, CALLEE_INITIALIZES))
      initialize_inline(call);
    else if (call_has(call, CALLEE_ASSIGNS | CALLEE_REALLOCATES))
      tag_assignment(call);
}
