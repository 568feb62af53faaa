// Recovers what clang leaves out about the variables that an OpenMP region or task shares, from the
// functions around it.
#include "middle/constructs/openmp_originals.h"

#include "middle/clang.h"

#include <string.h>

Value *openmp_makers_of(Value function) {
  Value *makers = NULL;
  Set *seen = NULL;
  arrput(makers, function);
  FOR_EACH (maker, makers)
    FOR_EACH_OF (user, ir_users(maker))
      if (LLVMIsAInstruction(user) && set_add(&seen, ir_function_of(user)))
        arrput(makers, ir_function_of(user));
  return makers;
}

typedef struct Binding {
  Variable reference;
  Value target;
} Binding;

static void match_binding(void *context, const ShimVariable *found) {
  Binding *binding = context;
  if (found->line != binding->reference.line || type_class(found->type) != TYPE_REFERENCE ||
      !LLVMIsAAllocaInst(found->value) ||
      strcmp(variable_from(found).name, binding->reference.name) != 0)
    return;
  FOR_EACH_OF (user, ir_users(found->value))
    if (ir_is(user, LLVMStore) && LLVMIsAGlobalVariable(LLVMGetOperand(user, 0)))
      binding->target = LLVMGetOperand(user, 0);
}

// Where OpenMP shares a reference to a global, clang writes through the reference and reads the
// global itself, which a construct would take for two variables.
void openmp_bind_to_global(Value address, const ShimVariable *record) {
  Value function = ir_function_of(record->position);
  Binding binding = {variable_from(record)};
  if (!record->line || type_class(record->type) != TYPE_REFERENCE)
    return;
  FOR_EACH_OF (maker, openmp_makers_of(function))
    shim_visit_variables(maker, match_binding, &binding);
  if (!binding.target)
    return;
  bool is_folded = false;
  FOR_EACH_OF (user, ir_users(binding.target))
    is_folded |= ir_is(user, LLVMLoad) && ir_function_of(user) == function;
  if (is_folded)
    LLVMReplaceAllUsesWith(address, binding.target);
}

typedef struct Original {
  Variable wanted;
  Metadata type;
} Original;

static void match_sized_array(void *context, const ShimVariable *found) {
  Original *original = context;
  if (found->line == original->wanted.line && type_class(found->type) == TYPE_ARRAY &&
      type_bytes(found->type) < 0 && strcmp(variable_from(found).name, original->wanted.name) == 0)
    original->type = found->type;
}

// The argument that a parameter is set to, or null.
static Value argument_in(const ShimVariable *record) {
  if (!record->is_argument)
    return NULL;
  FOR_EACH_OF (user, ir_users(record->value))
    if (ir_is(user, LLVMStore))
      return LLVMIsAArgument(LLVMGetOperand(user, 0));
  return NULL;
}

static void restore_sized_array(Value address, const ShimVariable *record, Value *extents) {
  Original original = {variable_from(record)};
  FOR_EACH_OF (maker, openmp_makers_of(LLVMGetParamParent(address)))
    shim_visit_variables(maker, match_sized_array, &original);
  if (!original.type)
    return;
  Variable *variable = variable_at(address);
  Metadata row = variable->type;
  variable->type = original.type;
  unsigned fixed_rank = type_class(row) == TYPE_ARRAY ? type_rank(row) : 0;
  if (arrlenu(extents) + fixed_rank != type_rank(original.type))
    return;
  ir_at_entry(LLVMGetParamParent(address));
  variable->bytes = ir_int64(type_bytes(row));
  FOR_EACH (extent, extents)
    variable->bytes = ir_multiply(variable->bytes, extent);
  variable_state_bytes(address, variable->bytes);
}

// A parallel region has a variable-length array as a reference to its first element. The extents
// that no earlier array has brought come just before it.
void openmp_restore_arguments(Value function) {
  ShimVariable *records = variables_declared_in(function);
  Value *extents = NULL;
  if (!records || !clang_is_thread_number(variable_from(records).name))
    return;
  FOR_EACH (record, records) {
    Value argument = argument_in(&record);
    if (argument && !record.line && clang_is_array_extent(variable_from(&record).name)) {
      arrput(extents, argument);
      continue;
    }
    if (argument && record.line && type_class(record.type) == TYPE_REFERENCE) {
      restore_sized_array(argument, &record, extents);
      openmp_bind_to_global(argument, &record);
    }
    extents = NULL;
  }
}
