// Compiles device code for sim, which runs on the CPU but must fault where a GPU would.
#include "back/device_code.h"

#include "back/arithmetic.h"
#include "back/gpu.h"
#include "back/lowering.h"
#include "back/sim_tests.h"
#include "back/stack.h"
#include "back/target.h"
#include "instrument/instrument.h"
#include "middle/routines.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

// acc_device_not_host, acc_device_nvidia and acc_device_sim.
enum { SIM_TYPES = 1 << 3 | 1 << 4 | 1 << 6 };

// A call runs one lane, so the unrolling that suits a GPU would only cost compile time.
static void keep_small(Value function) {
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "optsize");
  FOR_EACH_OF (block, ir_blocks(function))
    ir_set_tag(ir_terminator(block), "llvm.loop", NULL);
}

// Gives them the names that the host's module knows them by.
static Value *name_kernels(const DeviceCode *code, const char ***names) {
  Value *kernels = NULL;
  FOR_EACH (entry, code->entries) {
    Value kernel =
        LLVMGetNamedFunction(ir_module, ir_name(entry.checked ? entry.checked : entry.lanes));
    const char *name = arena_format("%s", ir_name(entry.sim));
    ir_rename(LLVMGetNamedFunction(ir_module, name), "");
    ir_rename(kernel, name);
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    arrput(kernels, kernel);
    arrput(*names, name);
  }
  return kernels;
}

// The GPU's passes need no more of the optimiser than this, and the host's runs later.
static void imitate_gpu(const DeviceCode *code, Value *kernels) {
  gpu_prepare(code->entries, kernels);
  library_link(library_read("reduce"));
  // The second round inlines the operators that the first has made direct calls of.
  module_optimize(NULL, "always-inline,function(sroa),always-inline,globaldce,"
                        "function(sroa,early-cse,simplifycfg)");
  gpu_finish(code->entries, kernels);
  sim_add_tests(kernels);
}

void sim_generate(const DeviceCode *code, Value table) {
  LLVMModuleRef host = ir_module;
  const char **names = NULL;
  device_code_open(code, DEVICE_SUFFIX);
  Value *kernels = name_kernels(code, &names);
  module_optimize(NULL, "globaldce,function(sroa)");
  device_code_answer_queries(SIM_TYPES);
  FOR_EACH_OF (function, ir_functions()) {
    arithmetic_follow_options(function);
    arithmetic_fuse(function);
    host_always_optimize(function);
  }
  if (unit_options->check) {
    instrument_device(names);
    stack_bound_recursion(code->entries, kernels);
  } else {
    imitate_gpu(code, kernels);
  }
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
  FOR_EACH (name, names)
    ir_make_internal(LLVMGetNamedFunction(host, name));
}
