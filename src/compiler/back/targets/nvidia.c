// The target of nvidia, whose image is PTX.
#include "back/targets/target.h"

#include "abi/abi.h"
#include "back/gpu/arithmetic.h"
#include "back/gpu/gpu.h"
#include "back/gpu/spaces.h"
#include "back/gpu/tuning.h"
#include "back/lowering/lowering.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/maths.h"
#include "back/targets/ptx_text.h"
#include "middle/callees.h"
#include "middle/constructs/cuf.h"
#include "middle/hooks.h"
#include "middle/routines.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>

enum { PTX_KERNEL_CONVENTION = 71, REGISTERS_WHEN_UNROLLED = 64 };
// acc_device_not_host and acc_device_nvidia.
enum { NVIDIA_TYPES = 1 << 3 | 1 << 4 };
// PTX for an older GPU runs on every newer one.
enum { OLDEST_CAPABILITY = 70, NEWEST_CAPABILITY = 90 };

#define NVPTX_TRIPLE "nvptx64-nvidia-cuda"

static void strip_host_attributes(Value function) {
  static const char *const texts[] = {"target-cpu",    "target-features", "tune-cpu",
                                      "frame-pointer", "probe-stack",     "min-legal-vector-width"};
  static const char *const flags[] = {"ssp",     "sspstrong",        "sspreq",         "uwtable",
                                      "optnone", "sanitize_address", "sanitize_thread"};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    ir_set_text_attribute(function, texts[i], NULL);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, flags[i]);
}

// A routine that the linker supplies is compiled without knowing its callers' limits.
static bool calls_only_own_code(Value function, Set **seen) {
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    Value callee = ir_callee(call);
    if (!callee || !set_add(seen, callee))
      continue;
    if (LLVMIsDeclaration(callee)
            ? device_code_is_import(callee)
            : LLVMGetLinkage(callee) != LLVMInternalLinkage || !calls_only_own_code(callee, seen))
      return false;
  }
  return true;
}

// The runtime passes the user's limit to the driver too, which then holds such routines to it.
static void limit_registers(Value kernel, const EntryPoint *entry) {
  // Left to itself, ptxas saves registers by issuing an unrolled loop's loads one after another.
  unsigned registers = unit_options->max_registers ? unit_options->max_registers
                       : entry->is_unrolled        ? REGISTERS_WHEN_UNROLLED
                                                   : 0;
  if (registers && calls_only_own_code(kernel, &(Set *){NULL}))
    ir_set_text_attribute(kernel, "nvvm.maxnreg", arena_format("%u", registers));
}

static void make_kernel(Value kernel, const EntryPoint *entry) {
  Type by_value = entry_has_far_parameters(entry) ? LLVMArrayType2(ir_i64, sizeof(AccordHeader) / 8)
                                                  : entry->parameters;
  LLVMSetLinkage(kernel, LLVMExternalLinkage);
  LLVMSetFunctionCallConv(kernel, PTX_KERNEL_CONVENTION);
  LLVMAddAttributeAtIndex(
      kernel, 1,
      LLVMCreateTypeAttribute(ir_context, LLVMGetEnumAttributeKindForName("byval", 5), by_value));
  LLVMSetParamAlignment(LLVMGetParam(kernel, 0), 8);
  tuning_unroll_private_loops(kernel);
  Type bytes = LLVMArrayType2(ir_i8, entry->shared_bytes);
  Value shared =
      LLVMAddGlobalInAddressSpace(ir_module, bytes, "accord.shared.memory", SPACE_SHARED);
  LLVMSetInitializer(shared, LLVMGetUndef(bytes));
  LLVMSetAlignment(shared, 16);
  ir_make_internal(shared);
  FOR_EACH_OF (call, ir_all_instructions(kernel))
    if (ir_calls(call, CALL_SHARED))
      ir_replace(call, LLVMConstAddrSpaceCast(shared, ir_pointer));
}

// A CUDA kernel's shared variables become globals in that address space.
static void place_cuda_shared(void) {
  Value function = LLVMGetNamedFunction(ir_module, CUF_STATIC_SHARED);
  ValueMap *globals = NULL;
  FOR_EACH_OF (call, function ? ir_users(function) : NULL) {
    Value key = LLVMGetOperand(call, 0);
    if (!map_get(globals, key)) {
      Type bytes = LLVMArrayType2(ir_i8, ir_constant_operand(call, 1));
      Value global = LLVMAddGlobalInAddressSpace(ir_module, bytes, "accord_shared", SPACE_SHARED);
      LLVMSetInitializer(global, LLVMGetUndef(bytes));
      LLVMSetAlignment(global, ir_size_of(bytes) % 16 ? 8 : 16);
      ir_make_internal(global);
      map_put(&globals, key, global);
    }
    ir_replace(call, LLVMConstAddrSpaceCast(map_get(globals, key), ir_pointer));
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
    else if (LLVMIsAtomic(instruction))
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
  capability = capability < OLDEST_CAPABILITY   ? OLDEST_CAPABILITY
               : capability > NEWEST_CAPABILITY ? NEWEST_CAPABILITY
                                                : capability;
  if (unit_options->debug_info || unit_options->line_info)
    shim_keep_only_lines(ir_module);
  else
    LLVMStripModuleDebugInfo(ir_module);
  shim_drop_module_flags(ir_module);
  if (unit_options->debug_info || unit_options->line_info)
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
  gpu_prepare(code->entries, kernels);
  place_cuda_shared();
  device_code_answer_queries(NVIDIA_TYPES);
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
