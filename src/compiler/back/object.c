// Makes the record that registers a unit's kernels with the runtime.
#include "back/object.h"

#include "back/records.h"
#include "middle/constructs/globals.h"
#include "middle/hooks.h"

#include <assert.h>

static unsigned flags_of_options(void) {
  unsigned flags = unit_hooks->module_flags;
  if (unit_options->managed)
    flags |= ACCORD_MODULE_MANAGED;
  if (unit_options->synchronous)
    flags |= ACCORD_MODULE_SYNCHRONOUS;
  return flags;
}

Object object_start(void) {
  entries_start();
  return (Object){.record = ir_global("accord.module", record_module((ModuleFacts){0}), false),
                  .flags = flags_of_options()};
}

static void delete_version(const char *symbol) {
  Value function = LLVMGetNamedFunction(ir_module, symbol);
  assert(ir_is_unused(function));
  LLVMDeleteFunction(function);
}

void object_take_device_code(Object *object, const DeviceCode *code) {
  assert(code->module || !object->entries);
  if (code->imports)
    object->flags |= ACCORD_MODULE_IMPORTS;
  if (code->exports)
    object->flags |= ACCORD_MODULE_EXPORTS;
  object->table = ir_global("accord.table", LLVMConstNull(device_code_table_type()), false);
  FOR_EACH (entry, object->entries) {
    delete_version(entry.name);
    if (entry.own_for_sim)
      delete_version(entry.own_for_sim);
  }
}

static void call_at(const char *list, const char *runtime_function, Value record) {
  Value function =
      LLVMAddFunction(ir_module, "accord.registration", LLVMFunctionType(ir_void, NULL, 0, false));
  ir_make_internal(function);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  ir_call(runtime_function, ir_void, record);
  LLVMBuildRetVoid(ir_builder);
  ir_run_at(list, function, PRIORITY_REGISTER);
}

void object_finish(const Object *object) {
  assert(LLVMGlobalGetValueType(object->table) == device_code_table_type());
  ModuleFacts facts = {object->flags, object->images, object->table, NULL};
  FOR_EACH (global, globals_used())
    arrput(facts.globals, LLVMGetInitializer(global.record));
  LLVMSetInitializer(object->record, record_module(facts));
  call_at("llvm.global_ctors", "accord_register_module", object->record);
  call_at("llvm.global_dtors", "accord_unregister_module", object->record);
}
