// Makes each CUDA Fortran kernel into an entry point, and a stub in its place that launches it.
//
// The stub keeps the kernel's symbol and arguments, so a launch is an ordinary call from any file.
#include "back/cuf_kernels.h"

#include "abi/cuda.h"
#include "abi/machine.h"
#include "back/calls.h"
#include "back/cuf_dummies.h"
#include "back/records.h"
#include "back/targets/targets.h"
#include "middle/callees.h"
#include "middle/constructs/cuf.h"
#include "middle/constructs/host_calls.h"
#include "middle/flang.h"
#include "middle/hooks.h"
#include "middle/info.h"
#include "middle/routines.h"
#include "middle/simplify.h"

#include <assert.h>

enum { SHARED_PADDING = 1024 };

typedef struct CudaKernel {
  Value function;
  const char *name;
  Dummy *dummies;
  EntryPoint entry;
  unsigned flags;
  bool has_shared;
  int64_t static_bytes;
} CudaKernel;

// ---- The entry point ----

static Value receive(const CudaKernel *kernel, const Dummy *dummy, Value block) {
  Value address = entry_field_address(&kernel->entry, block, dummy->field);
  Value value = entry_load_parameter(dummy->type, address);
  if (!dummy_is_copied(dummy)) {
    ir_rename(value, dummy->name);
    return value;
  }
  if (dummy->passing == PASS_DESCRIPTOR) { // loaded alone, it is known to point to global memory
    Value base = entry_load_parameter(ir_pointer, address);
    ir_rename(base, dummy->name);
    value = LLVMBuildInsertValue(ir_builder, value, base, 0, "");
  }
  Value copy = ir_alloca(dummy->type);
  LLVMSetAlignment(copy, ACCORD_WIDEST_ACCESS_BYTES);
  ir_store(value, copy);
  if (!dummy->has_flag)
    return copy;
  return ir_select(
      entry_load_parameter(ir_i1, entry_field_address(&kernel->entry, block, dummy->field + 1)),
      copy, ir_null());
}

static Value make_entry_point(const CudaKernel *kernel) {
  Value body = kernel->function;
  Value function = entry_add_function(&kernel->entry, "");
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent");
  ir_move_body(function, body);
  ir_at_entry(function);
  FOR_EACH (dummy, kernel->dummies)
    LLVMReplaceAllUsesWith(LLVMGetParam(body, dummy_index),
                           receive(kernel, &dummy, LLVMGetParam(function, 0)));
  simplify_inline(function, kernel->name);
  simplify_to_values(function);
  return function;
}

// A routine of another file may hold a barrier.
static void survey_call(CudaKernel *kernel, Value call, Set **shared) {
  Value callee = ir_callee(call);
  bool is_foreign =
      LLVMIsDeclaration(callee) && !callee_is_primitive(callee) && !flang_runtime_name(callee);
  if (is_foreign || callee_has(callee, CALLEE_BARRIER))
    kernel->flags |= ACCORD_KERNEL_BARRIERS;
  kernel->has_shared |=
      kernel->flags & ACCORD_KERNEL_BARRIERS || callee_has(callee, CALLEE_GIVES_SHARED);
  if (ir_calls(call, CUF_STATIC_SHARED) && set_add(shared, LLVMGetOperand(call, 0)))
    kernel->static_bytes += ir_constant_operand(call, 1);
  if (callee_has(callee, CALLEE_CUDA_HOST))
    diagnose_error(location_of(call), "only host code can call CUDA's runtime or launch a kernel");
}

static void survey(CudaKernel *kernel, Value lanes) {
  Set *shared = NULL;
  FOR_EACH_OF (function, calls_reach_from(lanes))
    FOR_EACH_OF (call, ir_all_instructions(function))
      if (ir_callee(call))
        survey_call(kernel, call, &shared);
  if (kernel->static_bytes > ACCORD_CUDA_SHARED_BYTES)
    diagnose_error(kernel->entry.location,
                   "`%s` has %ld bytes of shared data, and a block holds %d", kernel->name,
                   kernel->static_bytes, ACCORD_CUDA_SHARED_BYTES);
}

static KernelPath *list_paths(const CudaKernel *kernel) {
  KernelPath *paths = NULL;
  FOR_EACH (dummy, kernel->dummies)
    if (dummy_has_address(&dummy))
      arrput(paths, ((KernelPath){dummy.name, kernel->entry.location, -1,
                                  entry_field_offset(&kernel->entry, dummy.field)}));
  return paths;
}

static void make_record(CudaKernel *kernel, Value module_record) {
  KernelFacts facts = {.flags = kernel->flags, .paths = list_paths(kernel)};
  if (kernel->has_shared)
    facts.shared_bytes = ACCORD_CUDA_SHARED_BYTES + SHARED_PADDING;
  record_kernel(&kernel->entry, module_record, facts);
}

// ---- The stub ----

// Gives the number of the operand that stands for its address, if it has one.
static Value send(const CudaKernel *kernel, const Dummy *dummy, Value argument, Value block,
                  Value handle) {
  Value address = entry_field_address(&kernel->entry, block, dummy->field);
  Value sent = dummy_is_copied(dummy) ? host_load_optional(dummy->type, argument) : argument;
  ir_store(sent, address);
  if (dummy->has_flag)
    ir_store(LLVMBuildIsNotNull(ir_builder, argument, ""),
             entry_field_address(&kernel->entry, block, dummy->field + 1));
  if (!dummy_has_address(dummy))
    return NULL;
  if (dummy->passing == PASS_DESCRIPTOR)
    RUN_HOOK(cuda_descriptor_sent, argument);
  Value operand = host_operand(dummy->name, dummy->name, ACCORD_COPY,
                               ACCORD_OPERAND_IMPLICIT | ACCORD_OPERAND_POINTER);
  return ir_call("accord_add_section", ir_i32, handle, operand, ir_null(),
                 ir_load(ir_pointer, address), ir_int64(-1), ir_int32(0), ir_null());
}

static void make_stub(const CudaKernel *kernel) {
  assert(kernel->entry.record && !LLVMCountBasicBlocks(kernel->function));
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, kernel->function, ""));
  LLVMSetCurrentDebugLocation2(ir_builder, NULL);
  ir_before(LLVMBuildRetVoid(ir_builder));
  Value block = ir_alloca(kernel->entry.parameters), *operands = NULL;
  Value handle = ir_call("accord_cuda_open", ir_pointer, ir_string(kernel->name),
                         ir_int64(kernel->static_bytes));
  ir_begin_if(LLVMBuildIsNotNull(ir_builder, handle, ""));
  FOR_EACH (dummy, kernel->dummies)
    arrput(operands,
           send(kernel, &dummy, LLVMGetParam(kernel->function, dummy_index), block, handle));
  ir_call("accord_enter", ir_void, handle);
  FOR_EACH (operand, operands)
    if (operand)
      ir_store(ir_call("accord_translate", ir_pointer, handle, operand),
               entry_field_address(&kernel->entry, block, kernel->dummies[operand_index].field));
  ir_call("accord_launch", ir_void, handle, kernel->entry.record, block, ir_null());
  ir_call("accord_close", ir_void, handle);
}

static EntryPoint build_kernel(Value mark, Value module_record) {
  Value function = ir_function_of(mark);
  CudaKernel kernel = {.function = function,
                       .name = function_name(function),
                       .entry.location = location_of_function(function),
                       .flags = ACCORD_KERNEL_CUDA | ACCORD_KERNEL_GANGS | ACCORD_KERNEL_LANES};
  kernel.dummies = cuf_dummies_describe(mark, &kernel.entry);
  kernel.entry.function = kernel.name;
  kernel.entry.name = entry_name(kernel.name, kernel.entry.location);
  survey(&kernel, make_entry_point(&kernel));
  targets_lower_kernel(&kernel.entry, NULL);
  make_record(&kernel, module_record);
  make_stub(&kernel);
  info_add(kernel.name, kernel.entry.location, "Generating a CUDA kernel");
  return kernel.entry;
}

void cuf_kernels_build(Value module_record, EntryPoint **entries) {
  FOR_EACH_OF (mark, calls_of(CUF_MARK_KERNEL))
    arrput(*entries, build_kernel(mark, module_record));
}
