// Compiles device code for sim, which runs on the CPU but must fault where a GPU would.
#include "back/device_code.h"

#include "back/lowering.h"
#include "back/target.h"
#include "instrument/instrument.h"
#include "middle/memory.h"
#include "middle/routines.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

// acc_device_not_host, acc_device_nvidia and acc_device_sim.
enum { SIM_TYPES = 1 << 3 | 1 << 4 | 1 << 6 };

static bool is_surely_on_device(Value function, Value address) {
  Value base = memory_base(address);
  bool is_parameters = LLVMGetLinkage(function) == LLVMExternalLinkage && LLVMIsAArgument(base);
  return LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base) || ir_calls(base, CALL_SHARED) ||
         is_parameters;
}

static Value load_runtime_word(const char *name) {
  Value global = LLVMGetNamedGlobal(ir_module, name);
  Value load = ir_load(ir_i64, global ? global : LLVMAddGlobal(ir_module, ir_i64, name));
  ir_tag(load, "invariant.load", NULL);
  return load;
}

static Value access_record(const Access *access, ValueMap **files) {
  Location where = location_of(access->instruction);
  if (!map_get(*files, where.file))
    map_put(files, where.file, ir_string(where.file));
  return ir_global(
      "accord.access",
      ir_struct(map_get(*files, where.file), ir_int32(where.line), ir_int32(access->writes)), true);
}

static void test_addresses(Value function, ValueMap **files) {
  Access *accesses = memory_accesses(ir_blocks(function));
  ir_at_entry(function);
  Value start = load_runtime_word("accord_sim_start"), size = load_runtime_word("accord_sim_size");
  Value first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
  FOR_EACH_OF (memory, ir_instructions(LLVMGetEntryBasicBlock(function)))
    if (variable_storage_type(memory))
      shim_move_before(memory, first);
  FOR_EACH (access, accesses) {
    if (!access.address || is_surely_on_device(function, access.address))
      continue;
    ir_before(access.instruction);
    Value is_outside =
        ir_compare(LLVMIntUGE, ir_subtract(ir_resize(access.address, ir_i64), start), size);
    ir_begin_if(
        ir_and(is_outside, ir_compare(LLVMIntNE, ir_resize(access.bytes, ir_i64), ir_int64(0))));
    Value check =
        ir_call("accord_sim_check", ir_void, access.address, access_record(&access, files));
    shim_set_memory_effects(check, true);
    ir_add_attribute(check, LLVMAttributeFunctionIndex, "cold");
  }
}

// A call runs one lane, so the unrolling that suits a GPU would only cost compile time.
static void keep_small(Value function) {
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "optsize");
  FOR_EACH_OF (block, ir_blocks(function))
    ir_set_tag(ir_terminator(block), "llvm.loop", NULL);
}

void sim_generate(const DeviceCode *code, Value table) {
  LLVMModuleRef host = ir_module;
  const char **kernels = NULL;
  device_code_open(code, DEVICE_SUFFIX);
  FOR_EACH (entry, code->entries) {
    Value kernel =
        LLVMGetNamedFunction(ir_module, ir_name(entry.checked ? entry.checked : entry.lanes));
    arrput(kernels, arena_format("%s", ir_name(entry.sim)));
    ir_rename(LLVMGetNamedFunction(ir_module, arrlast(kernels)), "");
    ir_rename(kernel, arrlast(kernels));
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
  }
  module_optimize(NULL, "globaldce,function(sroa)");
  device_code_answer_queries(SIM_TYPES);
  ValueMap *files = NULL;
  if (unit_options->check)
    instrument_device(kernels);
  else
    FOR_EACH_OF (function, ir_functions())
      test_addresses(function, &files);
  if (LLVMGetNamedFunction(ir_module, CALL_SHARED))
    ir_rename(LLVMGetNamedFunction(ir_module, CALL_SHARED), "accord_shared_memory");
  library_link(library_read("library"));
  library_link(library_read("reduce"));
  library_link(library_read("cpu"));
  // Names of its own keep the linker from mixing these up with their twins on the host.
  FOR_EACH_OF (function, ir_functions())
    if (LLVMGetLinkage(function) == LLVMInternalLinkage)
      ir_rename(function, arena_format("%s.accord.sim", ir_name(function)));
  FOR_EACH_OF (function, unit_options->check ? NULL : ir_functions())
    keep_small(function);
  if (!unit_options->debug_info && !unit_options->check)
    LLVMStripModuleDebugInfo(ir_module);
  module_checkpoint("sim");
  LLVMModuleRef sim = ir_module;
  ir_module = host;
  ir_rename(table, TABLE_SYMBOL);
  LLVMSetLinkage(table, LLVMExternalLinkage);
  if (LLVMLinkModules2(host, sim))
    diagnose_internal((Location){0}, "sim's code could not be linked");
  ir_make_internal(table);
  FOR_EACH (name, kernels)
    ir_make_internal(LLVMGetNamedFunction(host, name));
}
