// The target of sim, which runs on the CPU but must fault where a GPU would.
#include "back/targets/target.h"

#include "abi/abi.h"
#include "back/gpu/arithmetic.h"
#include "back/gpu/gpu.h"
#include "back/gpu/specialise.h"
#include "back/gpu/stack.h"
#include "back/host.h"
#include "back/lowering/cpu.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/sim_tests.h"
#include "middle/hooks.h"
#include "middle/routines.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

#define KERNEL_SUFFIX ".sim"

// A call runs one lane, so the unrolling that suits a GPU would only cost compile time.
static void keep_small(Value function) {
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "optsize");
  FOR_EACH_OF (block, ir_blocks(function))
    ir_set_tag(ir_terminator(block), "llvm.loop", NULL);
}

static Value make_own_version(const EntryPoint *entry, const Kernel *kernel) {
  assert(unit_hooks->sim_kernel && unit_hooks->sim_cuda_kernel);
  if (!kernel)
    return unit_hooks->sim_cuda_kernel(LLVMGetNamedFunction(ir_module, entry->name));
  Lowering lowering = lowering_start(kernel);
  unit_hooks->sim_kernel(kernel->region, lowering.function);
  lower_for_cpu(&lowering);
  return entry_wrap(entry, lowering.function, ".checked");
}

// The image names a declaration, which `emit` gives its body.
static void lower_kernel(EntryPoint *entry, const Kernel *kernel) {
  if (unit_hooks->sim_module)
    entry->own_for_sim = arena_format("%s", ir_name(make_own_version(entry, kernel)));
  arrput(entry->images, record_image(ACCORD_TARGET_SIM, ACCORD_FORMAT_FUNCTION,
                                     entry_add_function(entry, KERNEL_SUFFIX)));
}

static const char **kernel_symbols(const DeviceCode *code) {
  const char **symbols = NULL;
  FOR_EACH (entry, code->entries)
    arrput(symbols, arena_format("%s" KERNEL_SUFFIX, entry.name));
  return symbols;
}

// Gives them the names of those declarations.
static Value *name_kernels(const DeviceCode *code) {
  Value *kernels = NULL;
  FOR_EACH_OF (symbol, kernel_symbols(code)) {
    const EntryPoint *entry = &code->entries[symbol_index];
    const char *version = entry->own_for_sim ? entry->own_for_sim : entry->name;
    Value kernel = LLVMGetNamedFunction(ir_module, version);
    ir_rename(LLVMGetNamedFunction(ir_module, symbol), "");
    ir_rename(kernel, symbol);
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    arrput(kernels, kernel);
  }
  return kernels;
}

// The GPU's passes need no more of the optimiser than this, and the host's runs later.
static void imitate_gpu(const DeviceCode *code, Value *kernels) {
  gpu_prepare(code->entries, kernels);
  library_link(library_read("reduce"));
  specialise_kernels(code->entries, kernels);
  // The second round inlines the operators that the first has made direct calls of.
  module_optimize(NULL, "always-inline,function(sroa),always-inline,globaldce,"
                        "function(sroa,early-cse,simplifycfg)");
  gpu_finish(code->entries, kernels);
  sim_add_tests(kernels);
}

static void link_device_library(void) {
  if (LLVMGetNamedFunction(ir_module, CALL_SHARED))
    ir_rename(LLVMGetNamedFunction(ir_module, CALL_SHARED), "accord_shared_memory");
  library_link(library_read("library"));
  library_link(library_read("reduce"));
  library_link(library_read("cpu"));
  // Names of its own keep the linker from mixing these up with their twins on the host.
  FOR_EACH_OF (function, ir_functions())
    if (LLVMGetLinkage(function) == LLVMInternalLinkage)
      ir_rename(function, arena_format("%s.accord.sim", ir_name(function)));
}

static void lower(Build *build) {
  const DeviceCode *code = build->code;
  Value *kernels = name_kernels(code);
  module_optimize(NULL, "globaldce,function(sroa)");
  device_code_answer_queries(ACC_DEVICE_NOT_HOST | ACC_DEVICE_NVIDIA | ACC_DEVICE_SIM);
  FOR_EACH_OF (function, ir_functions()) {
    arithmetic_follow_options(function);
    arithmetic_fuse(function);
    host_always_optimize(function);
  }
  if (unit_hooks->sim_module) {
    unit_hooks->sim_module(kernel_symbols(code));
    stack_bound_recursion(code->entries, kernels);
  } else {
    imitate_gpu(code, kernels);
  }
  link_device_library();
  if (!unit_hooks->sim_module)
    FOR_EACH_OF (function, ir_functions())
      keep_small(function);
  if (!unit_options->debug_info && !unit_hooks->needs_lines)
    LLVMStripModuleDebugInfo(ir_module);
  module_checkpoint("sim");
}

static Value emit(Build *build) {
  ir_rename(build->table, TABLE_SYMBOL);
  LLVMSetLinkage(build->table, LLVMExternalLinkage);
  if (LLVMLinkModules2(ir_module, build->module))
    diagnose_internal(NOWHERE, "sim's code could not be linked");
  ir_make_internal(build->table);
  FOR_EACH_OF (symbol, kernel_symbols(build->code)) {
    Value kernel = LLVMGetNamedFunction(ir_module, symbol);
    assert(!LLVMIsDeclaration(kernel));
    ir_make_internal(kernel);
  }
  return NULL;
}

const Target target_sim = {.devices = ACCORD_ON_SIM,
                           .suffix = DEVICE_SUFFIX,
                           .lower_kernel = lower_kernel,
                           .lower = lower,
                           .emit = emit};
