// The target of nvidia, whose image is PTX.
#include "back/targets/target.h"

#include "abi/abi.h"
#include "abi/machine.h"
#include "back/calls.h"
#include "back/gpu/arithmetic.h"
#include "back/gpu/gpu.h"
#include "back/gpu/spaces.h"
#include "back/gpu/tuning.h"
#include "back/lowering/lowering.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/maths.h"
#include "back/targets/ptx_text.h"
#include "back/x86_64.h"
#include "middle/callees.h"
#include "middle/constructs/cuf.h"
#include "middle/hooks.h"
#include "middle/routines.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <sys/param.h>

enum { PTX_KERNEL_CONVENTION = 71, REGISTERS_WHEN_UNROLLED = 64 };
// PTX for an older GPU runs on every newer one.
enum { OLDEST_CAPABILITY = 70, NEWEST_CAPABILITY = 90 };

#define NVPTX_TRIPLE "nvptx64-nvidia-cuda"

static void strip_host_attributes(Value function) {
  static const char *const texts[] = {"frame-pointer", "probe-stack", "min-legal-vector-width"};
  static const char *const flags[] = {"ssp",     "sspstrong",        "sspreq",         "uwtable",
                                      "optnone", "sanitize_address", "sanitize_thread"};
  x86_64_forget_processor(function);
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    ir_set_text_attribute(function, texts[i], NULL);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, flags[i]);
}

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

static Value add_shared_memory(const char *name, int64_t bytes, unsigned alignment) {
  Type type = LLVMArrayType2(ir_i8, bytes);
  Value global = LLVMAddGlobalInAddressSpace(ir_module, type, name, SPACE_SHARED);
  LLVMSetInitializer(global, LLVMGetUndef(type));
  LLVMSetAlignment(global, alignment);
  ir_make_internal(global);
  return global;
}

static void replace_by_address(Value call, Value global) {
  ir_replace(call, LLVMConstAddrSpaceCast(global, ir_pointer));
}

static Type type_passed_by_value(const EntryPoint *entry) {
  if (entry_has_far_parameters(entry))
    return LLVMArrayType2(ir_i64, HEADER_FIELDS);
  return entry->parameters;
}

static void make_kernel(Value kernel, const EntryPoint *entry) {
  LLVMSetLinkage(kernel, LLVMExternalLinkage);
  LLVMSetFunctionCallConv(kernel, PTX_KERNEL_CONVENTION);
  LLVMAddAttributeAtIndex(
      kernel, 1,
      LLVMCreateTypeAttribute(ir_context, ir_attribute_kind("byval"), type_passed_by_value(entry)));
  LLVMSetParamAlignment(LLVMGetParam(kernel, 0), _Alignof(AccordHeader));
  tuning_unroll_private_loops(kernel);
  Value shared =
      add_shared_memory("accord.shared.memory", entry->shared_bytes, ACCORD_WIDEST_ACCESS_BYTES);
  FOR_EACH_OF (call, ir_all_instructions(kernel))
    if (ir_calls(call, CALL_SHARED))
      replace_by_address(call, shared);
}

// No type is aligned to more than divides its size.
static unsigned alignment_for(int64_t bytes) {
  return bytes % ACCORD_WIDEST_ACCESS_BYTES ? sizeof(double) : ACCORD_WIDEST_ACCESS_BYTES;
}

// A CUDA kernel's shared variables become globals in that address space.
static void place_cuda_shared(void) {
  ValueMap *globals = NULL;
  FOR_EACH_OF (call, calls_of(CUF_STATIC_SHARED)) {
    Value key = LLVMGetOperand(call, 0);
    int64_t bytes = ir_constant_operand(call, 1);
    if (!map_get(globals, key))
      map_put(&globals, key, add_shared_memory("accord_shared", bytes, alignment_for(bytes)));
    replace_by_address(call, map_get(globals, key));
  }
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

static const char *table_symbol(void) {
  return arena_format("%s_%s", TABLE_SYMBOL, unit_tag);
}

static void define_table(void) {
  Type type = LLVMGlobalGetValueType(LLVMGetNamedGlobal(ir_module, TABLE_SYMBOL));
  Value table = LLVMAddGlobalInAddressSpace(ir_module, type, table_symbol(), SPACE_GLOBAL);
  LLVMSetInitializer(table, LLVMConstNull(type));
  LLVMSetExternallyInitialized(table, true);
}

static void link_device_library(void) {
  library_link(library_read("library"));
  library_link(library_read("reduce"));
  library_link(library_read("nvidia"));
  Value declared = LLVMGetNamedGlobal(ir_module, TABLE_SYMBOL);
  if (declared) {
    LLVMReplaceAllUsesWith(
        declared,
        LLVMConstAddrSpaceCast(LLVMGetNamedGlobal(ir_module, table_symbol()), ir_pointer));
    LLVMDeleteGlobal(declared);
  }
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    strip_host_attributes(next);
  FOR_EACH_OF (function, ir_functions())
    adapt(function);
}

static LLVMTargetMachineRef retarget(void) {
  unsigned capability = unit_options->compute_capability / 10 * 10;
  capability = MIN(MAX(capability, OLDEST_CAPABILITY), NEWEST_CAPABILITY);
  bool keeps_lines = unit_options->debug_info || unit_options->line_info;
  if (keeps_lines)
    shim_keep_only_lines(ir_module);
  else
    LLVMStripModuleDebugInfo(ir_module);
  shim_drop_module_flags(ir_module);
  if (keeps_lines)
    LLVMAddModuleFlag(ir_module, LLVMModuleFlagBehaviorWarning, "Debug Info Version", 18,
                      LLVMValueAsMetadata(ir_int32(LLVMDebugMetadataVersion())));
  LLVMTargetMachineRef machine =
      machine_create(NVPTX_TRIPLE, arena_format("sm_%u", capability), "+ptx78", 3);
  LLVMSetTarget(ir_module, NVPTX_TRIPLE);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(ir_module, layout);
  LLVMDisposeTargetData(layout);
  return machine;
}

static void optimize(Build *build, Value *kernels) {
  const EntryPoint *entries = build->code->entries;
  module_checkpoint("nvidia");
  // Unrolling comes last in the usual pipeline, and leaves loops that run at most once.
  module_optimize(build->machine,
                  "default<O3>,function(loop(indvars,loop-deletion),simplifycfg,gvn,"
                  "instcombine<no-verify-fixpoint>)");
  build->stack = gpu_finish(entries, kernels);
  link_device_library();
  module_optimize(build->machine, "always-inline,globaldce");
  FOR_EACH (kernel, kernels)
    limit_registers(kernel, &entries[kernel_index]);
  module_checkpoint("nvidia-optimized");
  ptx_text_spell_symbols();
}

static void lower(Build *build) {
  const DeviceCode *code = build->code;
  build->why_not = code->unfit_for_nvidia;
  if (build->why_not)
    return;
  RUN_HOOK(nvidia_module);
  build->machine = retarget();
  Value *kernels = NULL;
  FOR_EACH (entry, code->entries) {
    arrput(kernels, LLVMGetNamedFunction(ir_module, entry.name));
    make_kernel(arrlast(kernels), &entry);
  }
  assert(!calls_of(CALL_SHARED)); // only kernels have lanes
  gpu_prepare(code->entries, kernels);
  place_cuda_shared();
  device_code_answer_queries(ACC_DEVICE_NOT_HOST | ACC_DEVICE_NVIDIA);
  define_table();
  link_device_library();
  FOR_EACH_OF (function, ir_functions())
    arithmetic_follow_options(function);
  module_optimize(build->machine, "globaldce");
  if (maths_link())
    optimize(build, kernels);
  else
    build->why_not = "its maths functions need libdevice.10.bc from the CUDA toolkit, which was "
                     "not found when it was compiled";
}

static void keep_text(const char *ptx) {
  FILE *kept = fopen(arena_format("%s.ptx", unit_options->keep_prefix), "w");
  if (!kept)
    return;
  fputs(ptx, kept);
  fclose(kept);
}

static Value make_image(const Build *build) {
  if (build->why_not)
    return record_image(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_REASON, ir_string(build->why_not));
  assert(build->machine);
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
  return record_image(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_PTX,
                      record_ptx(ptx, table_symbol(), build->stack));
}

static Value emit(Build *build) {
  Value image = make_image(build);
  LLVMDisposeTargetMachine(build->machine);
  LLVMDisposeModule(build->module);
  return image;
}

const Target target_nvidia = {
    .devices = ACCORD_ON_NVIDIA, .suffix = PTX_SUFFIX, .lower = lower, .emit = emit};
