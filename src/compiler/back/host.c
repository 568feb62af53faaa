// Optimises the host's module and writes the output.
#include "back/host.h"

#include "abi/machine.h"
#include "back/calls.h"
#include "back/modules.h"
#include "back/targets/machine_code.h"
#include "back/waits.h"
#include "middle/hooks.h"

#include <llvm-c/DebugInfo.h>

#define ALWAYS_OPTIMIZED "accord-optimized"

void host_always_optimize(Value function) {
  ir_set_text_attribute(function, ALWAYS_OPTIMIZED, "");
}

static Value *list_always_optimized(void) {
  Value *functions = NULL;
  FOR_EACH_OF (function, ir_functions())
    if (ir_text_attribute(function, ALWAYS_OPTIMIZED))
      arrput(functions, function);
  return functions;
}

// Without -O the user's host code stays as written, for the debugger. Kernels and what they call do
// not.
static void spare_host_code(void) {
  Set *optimized = NULL;
  FOR_EACH_OF (function, calls_reach(list_always_optimized()))
    set_add(&optimized, function);
  FOR_EACH_OF (function, ir_functions())
    if (!set_has(optimized, function) &&
        !ir_has_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline")) {
      ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optsize");
      ir_remove_attribute(function, LLVMAttributeFunctionIndex, "minsize");
      ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone");
      ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    }
}

// Returns whether it has failed, as LLVM does.
static bool write_output(LLVMTargetMachineRef machine, char **message) {
  const char *path = unit_options->output;
  if (unit_options->output_kind == OUTPUT_IR)
    return LLVMPrintModuleToFile(ir_module, path, message);
  if (unit_options->output_kind == OUTPUT_ASSEMBLY)
    return LLVMTargetMachineEmitToFile(machine, ir_module, path, LLVMAssemblyFile, message);
  return LLVMTargetMachineEmitToFile(machine, ir_module, path, LLVMObjectFile, message);
}

void host_emit(void) {
  unsigned level = unit_options->optimization > 2 ? 3 : 2;
  LLVMTargetMachineRef machine =
      machine_create(LLVMGetTarget(ir_module), ACCORD_PLAIN_PROCESSOR, "", level);
  if (!unit_options->debug_info && !unit_hooks->needs_lines)
    LLVMStripModuleDebugInfo(ir_module);
  if (!unit_options->optimization)
    spare_host_code();
  module_optimize(machine, arena_format("default<O%u>", level));
  // With managed memory, any access of the host could tell whether a kernel has ended.
  if (unit_hooks->may_defer_waits && !unit_options->managed)
    waits_defer(list_always_optimized());
  machine_code_finish();
  char *message = NULL;
  if (write_output(machine, &message))
    diagnose_error((Location){unit_options->source, 0, 0}, "cannot write the output: %s", message);
  LLVMDisposeTargetMachine(machine);
}
