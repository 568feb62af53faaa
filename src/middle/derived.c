// Reads the defaults of a derived type from the tables that flang makes for its runtime.
#include "middle/derived.h"

#include "middle/reference.h"

// Fields of the types in flang's module __fortran_type_info.
enum {
  TYPE_COMPONENTS = 6,
  TYPE_NEEDS_NO_DEFAULTS = 11,
  COMPONENT_GENRE = 1,
  COMPONENT_RANK = 4,
  COMPONENT_OFFSET = 6,
  COMPONENT_TYPE = 8,
  COMPONENT_DEFAULT = 11,
  GENRE_DATA = 1,
};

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
  return LLVMIsAGlobalVariable(LLVMIsAConstantExpr(address) ? LLVMGetOperand(address, 0) : address);
}

static bool find_defaults(Value table, int64_t offset, Default **defaults);

static bool find_in_component(Value component, int64_t offset, Default **defaults) {
  if (number_in(component, COMPONENT_GENRE) != GENRE_DATA)
    return false;
  Default own = {offset + number_in(component, COMPONENT_OFFSET),
                 global_in(component, COMPONENT_DEFAULT)};
  Value type = global_in(component, COMPONENT_TYPE);
  ptrdiff_t before = arrlen(*defaults);
  if (own.value)
    arrput(*defaults, own);
  else if (type)
    return find_defaults(type, own.offset, defaults) &&
           (!number_in(component, COMPONENT_RANK) || arrlen(*defaults) == before);
  return true;
}

static bool find_defaults(Value table, int64_t offset, Default **defaults) {
  Value type = LLVMIsAGlobalVariable(table) ? LLVMGetInitializer(table) : NULL;
  if (!type || number_in(type, TYPE_NEEDS_NO_DEFAULTS))
    return type;
  Value components = global_in(type, TYPE_COMPONENTS);
  if (!components || LLVMIsDeclaration(components))
    return false;
  for (unsigned i = 0; i < LLVMGetArrayLength2(LLVMGlobalGetValueType(components)); i++)
    if (!find_in_component(LLVMGetAggregateElement(LLVMGetInitializer(components), i), offset,
                           defaults))
      return false;
  return true;
}

// The descriptor that is stored just before the call. A scalar's type table follows its head.
static void initialize_inline(Value call) {
  Value store = ir_is(LLVMGetPreviousInstruction(call), LLVMStore);
  if (!store || ir_address_of(store) != LLVMGetOperand(call, 0) ||
      descriptor_rank(ir_accessed_type(store)) != 0)
    return;
  Value object = shim_inserted_value(LLVMGetOperand(store, 0), 0);
  Value table = shim_inserted_value(LLVMGetOperand(store, 0), DESCRIPTOR_FIELD_DIMENSIONS);
  Default *defaults = NULL;
  if (!object || !table || !find_defaults(table, 0, &defaults))
    return;
  ir_before(call);
  FOR_EACH (each, defaults)
    ir_copy(ir_offset(object, ir_int64(each.offset)), each.value,
            ir_int64(ir_size_of(LLVMGlobalGetValueType(each.value))));
  ir_erase(call);
}

void derived_initialize_inline(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_is(call, LLVMCall) && ir_calls(call, "_FortranAInitialize"))
      initialize_inline(call);
}
