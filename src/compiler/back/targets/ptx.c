// Optimises a GPU's code, and writes it as PTX.
#include "back/targets/ptx.h"

#include "back/calls.h"
#include "back/gpu/gpu.h"
#include "back/gpu/specialise.h"
#include "back/gpu/tuning.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/machine_code.h"
#include "back/targets/ptx_text.h"
#include "back/x86_64.h"
#include "middle/callees.h"

#include <assert.h>
#include <stdio.h>
#include <sys/param.h>

#define NVPTX_TRIPLE "nvptx64-nvidia-cuda"

enum { REGISTERS_WHEN_UNROLLED = 64 };
// PTX for an older GPU runs on every newer one.
enum { OLDEST_CAPABILITY = 70, NEWEST_CAPABILITY = 90 };

LLVMTargetMachineRef ptx_create_machine(void) {
  unsigned capability = unit_options->compute_capability / 10 * 10;
  capability = MIN(MAX(capability, OLDEST_CAPABILITY), NEWEST_CAPABILITY);
  return machine_create(NVPTX_TRIPLE, arena_format("sm_%u", capability), "+ptx78", 3);
}

const char *ptx_table_symbol(void) {
  return arena_format("%s_%s", TABLE_SYMBOL, unit_tag);
}

// ---- The device library ----

static void strip_host_attributes(Value function) {
  static const char *const texts[] = {"frame-pointer", "probe-stack", "min-legal-vector-width",
                                      "patchable-function-entry", "patchable-function-prefix"};
  static const char *const flags[] = {"ssp",     "sspstrong",        "sspreq",         "uwtable",
                                      "optnone", "sanitize_address", "sanitize_thread"};
  x86_64_forget_processor(function);
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    ir_set_text_attribute(function, texts[i], NULL);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, flags[i]);
}

// vprintf takes the arguments in a structure.
static void lower_printf(Value call) {
  Type *types = NULL;
  for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
    arrput(types, LLVMTypeOf(LLVMGetOperand(call, i)));
  ir_before(call);
  Type layout = LLVMStructTypeInContext(ir_context, types, arrlen(types), false);
  Value arguments = types ? ir_alloca(layout) : ir_null();
  for (unsigned i = 0; i < arrlen(types); i++)
    ir_store(LLVMGetOperand(call, i + 1),
             LLVMBuildStructGEP2(ir_builder, layout, arguments, i, ""));
  ir_replace(call, ir_call_library("vprintf", ir_i32, IR_LIST(LLVMGetOperand(call, 0), arguments)));
}

static void adapt(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (call_has(instruction, CALLEE_PRINTS))
      lower_printf(instruction);
    else if (LLVMIsAtomic(instruction) &&
             LLVMGetAtomicSyncScopeID(instruction) != LLVMGetSyncScopeID(ir_context, "block", 5))
      LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(ir_context, "device", 6));
}

void ptx_link_library(void) {
  library_link(library_read("library"));
  library_link(library_read("reduce"));
  library_link(library_read("nvidia"));
  Value declared = LLVMGetNamedGlobal(ir_module, TABLE_SYMBOL);
  if (declared) {
    LLVMReplaceAllUsesWith(
        declared,
        LLVMConstAddrSpaceCast(LLVMGetNamedGlobal(ir_module, ptx_table_symbol()), ir_pointer));
    LLVMDeleteGlobal(declared);
  }
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    strip_host_attributes(next);
  FOR_EACH_OF (function, ir_functions())
    adapt(function);
}

// ---- The optimiser ----

static bool is_left_to_linker(Value callee) {
  if (LLVMIsDeclaration(callee))
    return device_code_is_import(callee);
  return LLVMGetLinkage(callee) != LLVMInternalLinkage;
}

// A routine that the linker supplies is compiled without knowing its callers' limits.
static bool calls_only_own_code(Value kernel) {
  FOR_EACH_OF (function, calls_reach_from(kernel))
    FOR_EACH_OF (call, ir_all_instructions(function))
      if (ir_callee(call) && is_left_to_linker(ir_callee(call)))
        return false;
  return true;
}

// The runtime passes the user's limit to the driver too, which then holds such routines to it.
static void limit_registers(Value kernel, const EntryPoint *entry) {
  unsigned registers = unit_options->max_registers;
  // Left to itself, ptxas saves registers by issuing an unrolled loop's loads one after another.
  if (!registers && entry->is_unrolled)
    registers = REGISTERS_WHEN_UNROLLED;
  if (registers && calls_only_own_code(kernel))
    ir_set_text_attribute(kernel, "nvvm.maxnreg", arena_format("%u", registers));
}

void ptx_optimize(Build *build) {
  const EntryPoint *entries = build->code->entries;
  assert(ir_module == build->module && build->machine);
  Value *kernels = NULL;
  FOR_EACH (entry, entries)
    arrput(kernels, LLVMGetNamedFunction(ir_module, entry.name));
  specialise_kernels(entries, kernels);
  FOR_EACH (kernel, kernels)
    tuning_unroll_private_loops(kernel);
  module_checkpoint("nvidia");
  // Unrolling comes last in the usual pipeline, and leaves loops that run at most once.
  module_optimize(build->machine,
                  "default<O3>,function(loop(indvars,loop-deletion),simplifycfg,gvn,"
                  "instcombine<no-verify-fixpoint>)");
  library_free_names();
  build->stack = gpu_finish(entries, kernels);
  ptx_link_library();
  module_optimize(build->machine, "always-inline,globaldce");
  FOR_EACH (kernel, kernels)
    limit_registers(kernel, &entries[kernel_index]);
  module_checkpoint("nvidia-optimized");
  ptx_text_spell_symbols();
}

// ---- The text ----

static void keep_text(const char *ptx) {
  FILE *kept = fopen(arena_format("%s.ptx", unit_options->keep_prefix), "w");
  if (!kept)
    return;
  fputs(ptx, kept);
  fclose(kept);
}

static const char *write_text(const Build *build) {
  LLVMMemoryBufferRef buffer;
  char *message;
  if (LLVMTargetMachineEmitToMemoryBuffer(build->machine, build->module, LLVMAssemblyFile, &message,
                                          &buffer))
    diagnose_internal(NOWHERE, "%s", message);
  const char *ptx =
      ptx_text_mend(arena_copy(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)));
  LLVMDisposeMemoryBuffer(buffer);
  if (unit_options->keep_prefix)
    keep_text(ptx);
  return ptx;
}

Value ptx_emit(Build *build, uint64_t identity) {
  assert(ir_module != build->module && build->machine);
  const DeviceCode *code = build->code;
  PtxFacts facts = {.text = write_text(build),
                    .table_symbol = ptx_table_symbol(),
                    .stack = build->stack,
                    .entries = code->entries,
                    .identity = identity};
  if (code->entries && !code->imports)
    facts.machine_code = machine_code_start(facts.text);
  LLVMDisposeTargetMachine(build->machine);
  LLVMDisposeModule(build->module);
  return record_ptx(facts);
}
