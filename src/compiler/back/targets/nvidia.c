// The target of nvidia: fits device code to the GPU, after which ptx.c takes over.
#include "back/targets/target.h"

#include "abi/abi.h"
#include "abi/machine.h"
#include "back/calls.h"
#include "back/gpu/arithmetic.h"
#include "back/gpu/gpu.h"
#include "back/gpu/spaces.h"
#include "back/lowering/lowering.h"
#include "back/modules.h"
#include "back/records.h"
#include "back/targets/maths.h"
#include "back/targets/ptx.h"
#include "back/targets/storing.h"
#include "middle/constructs/cuf.h"
#include "middle/hooks.h"
#include "middle/routines.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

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

static void define_table(void) {
  Type type = LLVMGlobalGetValueType(LLVMGetNamedGlobal(ir_module, TABLE_SYMBOL));
  Value table = LLVMAddGlobalInAddressSpace(ir_module, type, ptx_table_symbol(), SPACE_GLOBAL);
  LLVMSetInitializer(table, LLVMConstNull(type));
  LLVMSetExternallyInitialized(table, true);
}

static LLVMTargetMachineRef retarget(void) {
  bool keeps_lines = unit_options->debug_info || unit_options->line_info;
  if (keeps_lines)
    shim_keep_only_lines(ir_module);
  else
    LLVMStripModuleDebugInfo(ir_module);
  shim_drop_module_flags(ir_module);
  if (keeps_lines)
    LLVMAddModuleFlag(ir_module, LLVMModuleFlagBehaviorWarning, "Debug Info Version", 18,
                      LLVMValueAsMetadata(ir_int32(LLVMDebugMetadataVersion())));
  LLVMTargetMachineRef machine = ptx_create_machine();
  module_set_target(machine);
  return machine;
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
  ptx_link_library();
  FOR_EACH_OF (function, ir_functions())
    arithmetic_follow_options(function);
  module_optimize(build->machine, "globaldce");
  if (!maths_link()) {
    build->why_not = "its maths functions need libdevice.10.bc from the CUDA toolkit, which was "
                     "not found when it was compiled";
    return;
  }
  build->stored = storing_take_unit(code);
  ptx_optimize(build);
}

static Value emit(Build *build) {
  if (build->why_not) {
    LLVMDisposeTargetMachine(build->machine);
    LLVMDisposeModule(build->module);
    return record_image(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_REASON, ir_string(build->why_not));
  }
  if (build->stored)
    storing_add_to_object(build->stored);
  return record_image(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_PTX,
                      ptx_emit(build, build->stored ? build->stored->identity : 0));
}

const Target target_nvidia = {
    .devices = ACCORD_ON_NVIDIA, .suffix = PTX_SUFFIX, .lower = lower, .emit = emit};
