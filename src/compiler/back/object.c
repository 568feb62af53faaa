// Puts the code for every device into the host's module, with the record that registers it.
#include "back/object.h"

#include "abi/abi.h"
#include "back/device_code.h"
#include "back/target.h"
#include "instrument/instrument.h"
#include "middle/constructs/globals.h"

static Value module_fields(Value flags, Ptx ptx, Value ptx_table, Value sim_table, Value globals) {
  return ir_struct(ir_int32(ACCORD_ABI_VERSION), ir_int32(unit_options->devices), flags,
                   ir_int32(arrlen(globals_used())), ir_string(unit_options->source),
                   ir_string(ptx.text), ir_string(ptx.why_not), ptx_table, sim_table, globals,
                   ir_null(), ir_int32(ptx.stack.wish.arrays), ir_int32(ptx.stack.wish.calls),
                   ir_int32(ptx.stack.frames), ir_int32(unit_options->max_registers));
}

Value object_start(void) {
  launches_start();
  return ir_global("accord.module",
                   module_fields(ir_int32(0), (Ptx){0}, ir_null(), ir_null(), ir_null()), false);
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

static unsigned module_flags(const DeviceCode *code) {
  return (code->imports ? ACCORD_MODULE_IMPORTS : 0) | (code->exports ? ACCORD_MODULE_EXPORTS : 0) |
         (unit_options->check ? ACCORD_MODULE_CHECKED : 0) |
         (unit_options->managed ? ACCORD_MODULE_MANAGED : 0) |
         (unit_options->synchronous ? ACCORD_MODULE_SYNCHRONOUS : 0);
}

void object_finish(Value record, EntryPoint *entries) {
  DeviceCode code = device_code_gather(entries);
  if (diagnostic_error_count())
    return;
  const char *table_symbol = arena_format("%s_%s", TABLE_SYMBOL, unit_tag);
  Ptx ptx = {0};
  if (code.module && unit_options->devices & ACCORD_ON_NVIDIA)
    ptx = ptx_generate(&code, table_symbol);
  Value table =
            ir_global("accord.table",
                      LLVMConstNull(LLVMArrayType2(ir_pointer, 1 + arrlen(globals_used()))), false),
        *globals = NULL;
  FOR_EACH (global, globals_used())
    arrput(globals, LLVMGetInitializer(global.record));
  LLVMSetInitializer(record, module_fields(ir_int32(module_flags(&code)), ptx,
                                           ir_string(ptx.text ? table_symbol : NULL), table,
                                           ir_table("accord.globals", globals)));
  globals_finish();
  variables_join_commons();
  FOR_EACH (entry, unit_options->check ? entries : NULL) {
    shim_delete_body(entry.lanes);
    shim_delete_body(entry.checked);
  }
  if (unit_options->check) {
    module_optimize(NULL, "function(sroa,early-cse),cgscc(inline,function(sroa,early-cse))");
    instrument_host();
  }
  if (code.module && unit_options->devices & ACCORD_ON_SIM)
    sim_generate(&code, table);
  FOR_EACH (entry, entries) {
    LLVMDeleteFunction(entry.lanes);
    if (entry.checked)
      LLVMDeleteFunction(entry.checked);
  }
  if (code.module)
    LLVMDisposeModule(code.module);
  call_at("llvm.global_ctors", "accord_register_module", record);
  call_at("llvm.global_dtors", "accord_unregister_module", record);
  library_link(library_read("reduce"));
  library_link(library_read("cpu"));
}
