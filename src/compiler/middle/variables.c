// The user's variables: which addresses in the IR they are, with their names and types.
#include "middle/variables.h"

#include "middle/unit.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

#define STATED_BYTES "accord.bytes"

typedef struct VariableMap {
  Value key;
  Variable *value;
} VariableMap;

typedef struct Locals {
  VariableMap *variables;
  ValueMap *extent_values, *extent_addresses; // by the artificial variable that holds one
} Locals;

static VariableMap *globals;
static struct {
  Value key;
  Locals *value;
} *functions; // those that are read, and not yet dropped

void variables_start(void) {
  globals = NULL;
  functions = NULL;
}

// Null for a constant, and for an instruction that was erased.
static Value owner_of(Value value) {
  if (LLVMIsAArgument(value))
    return LLVMGetParamParent(value);
  return LLVMIsAInstruction(value) && ir_block_of(value) ? ir_function_of(value) : NULL;
}

static Locals *locals_of(Value function) {
  Locals *locals = hmget(functions, function);
  assert(locals && "the variables of this function are not read");
  return locals;
}

static VariableMap **table_for(Value address) {
  return LLVMIsAGlobalVariable(address) ? &globals : &locals_of(owner_of(address))->variables;
}

Variable *variable_add(Value address, Variable variable) {
  VariableMap **table = table_for(address);
  Variable *entry = ARENA_NEW(Variable);
  *entry = variable;
  hmput(*table, address, entry);
  // LLVM makes a name unique by adding digits, which the dot keeps apart from the user's.
  if (LLVMIsAAllocaInst(address))
    ir_rename(address, arena_format("%s.", variable.name));
  return entry;
}

void variable_forget(Value address) {
  VariableMap **table = table_for(address);
  (void)hmdel(*table, address);
}

Variable variable_from(const ShimVariable *found) {
  Variable variable = {"", found->type, found->line, .is_local = found->local};
  if (found->name_length)
    variable.name = arena_copy(found->name, found->name_length);
  if (found->node && LLVMDIVariableGetFile(found->node))
    variable.file = file_of_scope(LLVMDIVariableGetFile(found->node));
  return variable;
}

static void collect_declared(void *records, const ShimVariable *found) {
  if (found->declared)
    arrput(*(ShimVariable **)records, *found);
}

ShimVariable *variables_declared_in(Value function) {
  ShimVariable *records = NULL;
  shim_visit_variables(function, collect_declared, (void *)&records);
  return records;
}

static void add_global(void *context, const ShimVariable *found) {
  (void)context;
  variable_add(found->value, variable_from(found));
}

static Variable *global_at(Value address) {
  if (!hmget(globals, address))
    shim_visit_variables(address, add_global, NULL);
  if (!hmget(globals, address))
    variable_add(address, (Variable){.name = symbol_name(ir_name(address))});
  return hmget(globals, address);
}

Variable *variable_at(Value address) {
  if (LLVMIsAGlobalVariable(address))
    return global_at(address);
  if (!owner_of(address))
    return NULL;
  Locals *locals = locals_of(owner_of(address));
  return hmget(locals->variables, address);
}

// Whether a variable says more about an address than one that is equivalenced with it.
static bool covers(Metadata type, const Variable *other) {
  if (type_bytes(other->type) < 0 || type_class(other->type) == TYPE_DESCRIPTOR)
    return false;
  if (type_bytes(type) != type_bytes(other->type))
    return type_bytes(type) > type_bytes(other->type);
  return type_class(type) != TYPE_NUMBER && type_class(other->type) == TYPE_NUMBER;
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
  Locals *locals = context;
  // The record's value is the variable's address only if no expression leads on from it.
  if (found->operation_count)
    return;
  if (!found->declared) {
    map_put(&locals->extent_values, found->node, found->value);
    return;
  }
  map_put(&locals->extent_addresses, found->node, found->value);
  if (LLVMIsAConstant(found->value))
    return;
  // An associate name is declared at the address of its selector, which keeps its own name.
  Value address = address_in(found);
  const Variable *other = variable_at(address);
  if (!other ||
      (unit_is_fortran() && LLVMIsAAllocaInst(ir_base_of(address)) && covers(found->type, other)))
    variable_add(address, variable_from(found));
}

static void read_stated_bytes(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls(call, STATED_BYTES) && variable_at(LLVMGetOperand(call, 0)))
      variable_at(LLVMGetOperand(call, 0))->bytes = LLVMGetOperand(call, 1);
}

bool variables_are_read(Value function) {
  return hmget(functions, function);
}

void variables_read(Value function) {
  if (variables_are_read(function))
    variables_drop(function);
  Locals *locals = ARENA_NEW(Locals);
  hmput(functions, function, locals);
  shim_visit_variables(function, add_local, locals);
  if (LLVMGetNamedFunction(ir_module, STATED_BYTES))
    read_stated_bytes(function);
}

void variables_drop(Value function) {
  Locals *locals = locals_of(function);
  hmfree(locals->variables);
  hmfree(locals->extent_values);
  hmfree(locals->extent_addresses);
  (void)hmdel(functions, function);
}

static void carry_over(VariableMap **from, VariableMap **to, Value address) {
  Variable *variable = hmget(*from, address);
  if (variable)
    hmput(*to, address, variable);
}

// A deleted key cannot be looked at, so the table is made anew from what the function still has.
void variables_forget_deleted(Value function) {
  Locals *locals = locals_of(function);
  VariableMap *old = locals->variables;
  locals->variables = NULL;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    carry_over(&old, &locals->variables, LLVMGetParam(function, i));
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    carry_over(&old, &locals->variables, instruction);
  hmfree(old);
}

void variable_state_bytes(Value address, Value bytes) {
  ir_call(STATED_BYTES, ir_void, address, bytes);
}

void variables_erase_stated_bytes(void) {
  Value stating = LLVMGetNamedFunction(ir_module, STATED_BYTES);
  if (!stating)
    return;
  FOR_EACH_OF (call, ir_users(stating))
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
  TypeClass class = variable ? type_class(variable->type) : TYPE_UNKNOWN;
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

static Value constant_if_known(int64_t number) {
  return number >= 0 ? ir_int64(number) : NULL;
}

// An OpenMP region has the types of the function around it, but not the extents that they name.
static Value build_extent(ShimBound count) {
  if (count.is_constant)
    return constant_if_known(count.constant);
  Locals *locals = locals_of(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir_builder)));
  Value address = map_get(locals->extent_addresses, count.variable);
  if (address)
    return ir_load(ir_i64, address);
  Value value = map_get(locals->extent_values, count.variable);
  return value ? ir_resize(value, ir_i64) : NULL;
}

Value variable_build_extent(Metadata type, unsigned dimension) {
  return build_extent(shim_subrange_count(shim_type_element(type_plain(type), dimension)));
}

static Value build_bytes(Metadata type) {
  if (type_bytes(type) < 0 && type_class(type) == TYPE_STRING)
    return build_extent((ShimBound){.variable = shim_describe_type(type_plain(type)).length});
  if (type_bytes(type) >= 0 || type_class(type) != TYPE_ARRAY)
    return constant_if_known(type_bytes(type));
  ShimType facts = shim_describe_type(type_plain(type));
  Value bytes = build_bytes(facts.base);
  for (unsigned i = 0; i < facts.element_count && bytes; i++) {
    Value extent = variable_build_extent(type, i);
    if (!extent)
      return NULL;
    bytes = ir_multiply(bytes, extent);
  }
  return bytes;
}

Value variable_build_bytes(Value address, Metadata type) {
  Type storage = variable_storage_type(address);
  if (storage)
    return LLVMTypeIsSized(storage) && ir_size_of(storage) ? ir_int64(ir_size_of(storage)) : NULL;
  if (LLVMIsAAllocaInst(address))
    return ir_multiply(ir_resize(LLVMGetOperand(address, 0), ir_i64),
                       ir_int64(ir_size_of(LLVMGetAllocatedType(address))));
  const Variable *variable = variable_at(address);
  if (variable && variable->bytes)
    return variable->bytes;
  return build_bytes(type);
}
