// The user's variables: which addresses in the IR they are, with their names and types.
#include "middle/variables.h"

#include "middle/unit.h"

#include <llvm-c/DebugInfo.h>

#define STATED_BYTES "accord.bytes"

typedef struct VariableMap {
  Value key;
  Variable *value;
} VariableMap;

static VariableMap *globals, *locals;
static ValueMap *extent_values, *extent_addresses; // by the artificial variable that holds one

void variables_start(void) {
  globals = locals = NULL;
  extent_values = extent_addresses = NULL;
}

Variable *variable_add(Value address, Variable variable) {
  Variable *entry = ARENA_NEW(Variable);
  *entry = variable;
  if (LLVMIsAGlobalVariable(address))
    hmput(globals, address, entry);
  else
    hmput(locals, address, entry);
  // LLVM makes a name unique by adding digits, which the dot keeps apart from the user's.
  if (LLVMIsAAllocaInst(address))
    ir_rename(address, arena_format("%s.", variable.name));
  return entry;
}

void variable_forget(Value address) {
  (void)hmdel(locals, address);
}

Variable variable_from(const ShimVariable *found) {
  Metadata file = found->node ? LLVMDIVariableGetFile(found->node) : NULL;
  return (Variable){.name = found->name_length ? arena_copy(found->name, found->name_length) : "",
                    .type = found->type,
                    .line = found->line,
                    .is_local = found->local,
                    .file = file ? file_of_scope(file) : NULL};
}

static void add_global(void *context, const ShimVariable *found) {
  (void)context;
  variable_add(found->value, variable_from(found));
}

Variable *variable_at(Value address) {
  if (!LLVMIsAGlobalVariable(address))
    return hmget(locals, address);
  if (!hmget(globals, address))
    shim_visit_variables(address, add_global, NULL);
  if (!hmget(globals, address))
    variable_add(address, (Variable){.name = symbol_name(ir_name(address))});
  return hmget(globals, address);
}

// Whether a variable says more about an address than one that is equivalenced with it.
static bool covers(Metadata type, const Variable *other) {
  if (type_bytes(other->type) < 0 || type_class(other->type) == TYPE_DESCRIPTOR)
    return false;
  return type_bytes(type) != type_bytes(other->type)
             ? type_bytes(type) > type_bytes(other->type)
             : type_class(type) != TYPE_NUMBER && type_class(other->type) == TYPE_NUMBER;
}

// An internal procedure has an optional array of its host as `present ? &descriptor : null`.
static Value address_in(const ShimVariable *found) {
  Value choice = ir_is(found->value, LLVMSelect);
  bool is_optional = choice && LLVMIsNull(LLVMGetOperand(choice, 2)) &&
                     LLVMIsAAllocaInst(LLVMGetOperand(choice, 1)) &&
                     type_class(found->type) == TYPE_DESCRIPTOR;
  return is_optional ? LLVMGetOperand(choice, 1) : found->value;
}

static void add_local(void *context, const ShimVariable *found) {
  (void)context;
  // The record's value is the variable's address only if no expression leads on from it.
  if (found->operation_count)
    return;
  map_put(found->declared ? &extent_addresses : &extent_values, found->node, found->value);
  if (!found->declared || LLVMIsAConstant(found->value))
    return;
  // An associate name is declared at the address of its selector, which keeps its own name.
  Value address = address_in(found);
  const Variable *other = variable_at(address);
  if (!other ||
      (unit_is_fortran() && LLVMIsAAllocaInst(ir_base_of(address)) && covers(found->type, other)))
    variable_add(address, variable_from(found));
}

void variables_read(Value function) {
  hmfree(locals);
  hmfree(extent_values);
  hmfree(extent_addresses);
  shim_visit_variables(function, add_local, NULL);
  FOR_EACH_OF (call,
               LLVMGetNamedFunction(ir_module, STATED_BYTES) ? ir_all_instructions(function) : NULL)
    if (ir_calls(call, STATED_BYTES) && variable_at(LLVMGetOperand(call, 0)))
      variable_at(LLVMGetOperand(call, 0))->bytes = LLVMGetOperand(call, 1);
}

void variable_state_bytes(Value address, Value bytes) {
  ir_call(STATED_BYTES, ir_void, address, bytes);
}

void variables_erase_stated_bytes(void) {
  Value stating = LLVMGetNamedFunction(ir_module, STATED_BYTES);
  FOR_EACH_OF (call, stating ? ir_users(stating) : NULL)
    ir_erase(call);
}

Type variable_storage_type(Value address) {
  int64_t count;
  if (LLVMIsAGlobalVariable(address))
    return LLVMGlobalGetValueType(address);
  if (!LLVMIsAAllocaInst(address) || !ir_constant_of(LLVMGetOperand(address, 0), &count))
    return NULL;
  Type type = LLVMGetAllocatedType(address);
  return count == 1 ? type : LLVMArrayType2(type, count);
}

bool variable_is_scalar(Value address) {
  const Variable *variable = variable_at(address);
  TypeClass class = type_class(variable ? variable->type : NULL);
  Type storage = variable_storage_type(address);
  if (class == TYPE_UNKNOWN && storage)
    return LLVMGetTypeKind(storage) != LLVMArrayTypeKind &&
           LLVMGetTypeKind(storage) != LLVMStructTypeKind;
  return class == TYPE_NUMBER || class == TYPE_POINTER;
}

Type variable_descriptor_type(Value address) {
  Type storage = variable_storage_type(address);
  if (storage)
    return descriptor_rank(storage) >= 0 ? storage : NULL;
  Variable *variable = variable_at(address);
  if (variable && type_class(variable->type) == TYPE_DESCRIPTOR)
    return type_of_descriptor(variable->type);
  return NULL;
}

static Value build_extent(ShimBound count) {
  if (count.is_constant)
    return count.constant >= 0 ? ir_int64(count.constant) : NULL;
  Value address = map_get(extent_addresses, count.variable);
  Value value = address ? ir_load(ir_i64, address) : map_get(extent_values, count.variable);
  return value ? ir_resize(value, ir_i64) : NULL;
}

Value variable_build_extent(Metadata type, unsigned dimension) {
  return build_extent(shim_subrange_count(shim_type_element(type_plain(type), dimension)));
}

static Value build_bytes(Metadata type) {
  if (type_bytes(type) < 0 && type_class(type) == TYPE_STRING)
    return build_extent((ShimBound){.variable = shim_describe_type(type_plain(type)).length});
  if (type_bytes(type) >= 0 || type_class(type) != TYPE_ARRAY)
    return type_bytes(type) >= 0 ? ir_int64(type_bytes(type)) : NULL;
  ShimType facts = shim_describe_type(type_plain(type));
  Value bytes = build_bytes(facts.base);
  for (unsigned i = 0; i < facts.element_count && bytes; i++) {
    Value extent = build_extent(shim_subrange_count(shim_type_element(type_plain(type), i)));
    bytes = extent ? ir_multiply(bytes, extent) : NULL;
  }
  return bytes;
}

Value variable_build_bytes(Value address, Metadata type) {
  if (address && variable_at(address) && variable_at(address)->bytes)
    return variable_at(address)->bytes;
  Type storage = variable_storage_type(address);
  if (storage)
    return LLVMTypeIsSized(storage) && ir_size_of(storage) ? ir_int64(ir_size_of(storage)) : NULL;
  if (LLVMIsAAllocaInst(address))
    return ir_multiply(ir_resize(LLVMGetOperand(address, 0), ir_i64),
                       ir_int64(ir_size_of(LLVMGetAllocatedType(address))));
  return build_bytes(type);
}
