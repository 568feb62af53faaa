// Makes each CUDA Fortran kernel into an entry point, and a stub in its place that launches it.
//
// The stub keeps the kernel's symbol and arguments, so a launch is an ordinary call from any file.
#include "back/cuf_kernels.h"

#include "abi/cuda.h"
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
#include "middle/variables.h"

#include <string.h>

enum { SHARED_PADDING = 1024 };

typedef enum Passing {
  PASS_NUMBER,
  PASS_ADDRESS,
  PASS_COPY,       // of what the argument points to
  PASS_DESCRIPTOR, // a copy with the device's address in it
} Passing;

typedef struct Dummy {
  const char *name;
  Passing passing;
  Type type;
  bool has_flag; // the next field says whether it is present
  unsigned field;
} Dummy;

typedef struct CudaKernel {
  Value function;
  const char *name;
  Dummy *dummies;
  EntryPoint entry;
  unsigned flags;
  bool has_shared;
  int64_t static_bytes;
} CudaKernel;

// ---- Parameters ----

// Where flang gives a dummy a descriptor of its own, only the uses tell that the argument is one.
static Type descriptor_type(Value argument) {
  Type found = variable_descriptor_type(argument);
  FOR_EACH_OF (user, found ? NULL : ir_users(argument)) {
    Value copy = LLVMIsAMemCpyInst(user) ? LLVMGetOperand(user, 0) : NULL;
    Type type = LLVMIsAAllocaInst(copy)          ? LLVMGetAllocatedType(copy)
                : ir_is(user, LLVMGetElementPtr) ? LLVMGetGEPSourceElementType(user)
                                                 : LLVMTypeOf(user);
    found = descriptor_rank(type) >= 0 ? type : found;
  }
  return found;
}

// Gives an address its entry in the signature, and moves past that. Positions alone do not match,
// for a complex value takes two arguments.
static const char *take_entry(const char **signature, const Variable *variable) {
  const char *entry = variable ? strstr(*signature, arena_format(",%s:", variable->name)) : NULL;
  for (const char *next = *signature; !entry && next[1] != '.'; next = strchr(next + 1, ','))
    entry = strchr(next, ':')[1] == '=' ? NULL : next;
  if (!entry)
    return "";
  *signature = strchr(entry + 1, ',');
  return arena_copy(entry + 1, *signature - entry - 1);
}

// Under bind(c), a large structure with `value` is passed as C passes it.
static Type passed_structure(Value function, unsigned number) {
  LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
      function, number + 1, LLVMGetEnumAttributeKindForName("byval", 5));
  return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

static Dummy describe_dummy(Value function, unsigned number, const char **signature) {
  Value argument = LLVMGetParam(function, number);
  if (passed_structure(function, number))
    return (Dummy){"", PASS_COPY, passed_structure(function, number)};
  if (!ir_is_pointer(argument))
    return (Dummy){"", PASS_NUMBER, LLVMTypeOf(argument)};
  const Variable *variable = variable_at(argument);
  const char *entry = take_entry(signature, variable);
  Dummy dummy = {arena_copy(entry, strcspn(entry, ":")), PASS_ADDRESS, ir_pointer};
  int64_t bytes = variable && variable->type ? type_bytes(variable->type) : -1;
  if (descriptor_type(argument)) {
    dummy.passing = PASS_DESCRIPTOR;
    dummy.type = descriptor_type(argument);
  } else if (strchr(entry, '#')) {
    dummy.passing = PASS_COPY;
    dummy.type = ir_i8;
  } else if (strchr(entry, '=') && bytes >= 0) {
    dummy.passing = PASS_COPY;
    dummy.type = bytes % 4 ? LLVMArrayType2(ir_i8, bytes) : LLVMArrayType2(ir_i32, bytes / 4);
  }
  dummy.has_flag = dummy.passing != PASS_ADDRESS && strchr(entry, '?');
  return dummy;
}

static void describe_parameters(CudaKernel *kernel, const char *signature) {
  Type *fields = NULL;
  variables_read(kernel->function);
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
    Dummy dummy = describe_dummy(kernel->function, i, &signature);
    dummy.field = HEADER_FIELDS + arrlen(fields);
    arrput(kernel->dummies, dummy);
    arrput(fields, dummy.type);
    if (dummy.has_flag)
      arrput(fields, ir_i1);
  }
  kernel->entry.parameters = entry_parameters(fields);
}

// ---- The entry point ----

static Value receive(const CudaKernel *kernel, const Dummy *dummy, Value block) {
  Value address = entry_field_address(&kernel->entry, block, dummy->field);
  Value value = entry_load_parameter(dummy->type, address);
  if (dummy->passing == PASS_NUMBER || dummy->passing == PASS_ADDRESS) {
    ir_rename(value, dummy->name);
    return value;
  }
  if (dummy->passing == PASS_DESCRIPTOR) { // loaded alone, it is known to point to global memory
    Value base = entry_load_parameter(ir_pointer, address);
    ir_rename(base, dummy->name);
    value = LLVMBuildInsertValue(ir_builder, value, base, 0, "");
  }
  Value copy = ir_alloca(dummy->type);
  LLVMSetAlignment(copy, 16);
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
  Value *reached = NULL;
  Set *seen = NULL, *shared = NULL;
  arrput(reached, lanes);
  FOR_EACH (function, reached)
    FOR_EACH_OF (call, ir_all_instructions(function)) {
      if (!ir_callee(call))
        continue;
      survey_call(kernel, call, &shared);
      if (!LLVMIsDeclaration(ir_callee(call)) && set_add(&seen, ir_callee(call)))
        arrput(reached, ir_callee(call));
    }
  if (kernel->static_bytes > ACCORD_CUDA_SHARED_BYTES)
    diagnose_error(kernel->entry.location,
                   "`%s` has %ld bytes of shared data, and a block holds %d", kernel->name,
                   kernel->static_bytes, ACCORD_CUDA_SHARED_BYTES);
}

static bool has_address(const Dummy *dummy) {
  return dummy->passing == PASS_ADDRESS || dummy->passing == PASS_DESCRIPTOR;
}

static KernelPath *list_paths(const CudaKernel *kernel) {
  KernelPath *paths = NULL;
  FOR_EACH (dummy, kernel->dummies)
    if (has_address(&dummy))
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
  bool is_copied = dummy->passing == PASS_COPY || dummy->passing == PASS_DESCRIPTOR;
  Value address = entry_field_address(&kernel->entry, block, dummy->field);
  ir_store(is_copied ? host_load_optional(dummy->type, argument) : argument, address);
  if (dummy->has_flag)
    ir_store(LLVMBuildIsNotNull(ir_builder, argument, ""),
             entry_field_address(&kernel->entry, block, dummy->field + 1));
  if (!has_address(dummy))
    return NULL;
  if (dummy->passing == PASS_DESCRIPTOR)
    RUN_HOOK(cuda_descriptor_sent, argument);
  Value operand = host_operand(dummy->name, dummy->name, ACCORD_COPY,
                               ACCORD_OPERAND_IMPLICIT | ACCORD_OPERAND_POINTER);
  return ir_call("accord_add_section", ir_i32, handle, operand, ir_null(),
                 ir_load(ir_pointer, address), ir_int64(-1), ir_int32(0), ir_null());
}

static void make_stub(const CudaKernel *kernel) {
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

// Flang passes a copy of the literal, which it makes just before the call.
static const char *read_signature(Value mark) {
  Value copy = mark;
  while (copy && !LLVMIsAMemIntrinsic(copy))
    copy = LLVMGetPreviousInstruction(copy);
  if (!copy || !LLVMIsAGlobalVariable(LLVMGetOperand(copy, 1)))
    diagnose_internal(location_of(mark), "the kernel's signature cannot be read");
  size_t length;
  const char *text = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(copy, 1)), &length);
  ir_erase(copy);
  return arena_copy(text, length);
}

static EntryPoint build_kernel(Value mark, Value module_record) {
  Value function = ir_function_of(mark);
  CudaKernel kernel = {.function = function,
                       .name = function_name(function),
                       .entry.location = location_of_function(function),
                       .flags = ACCORD_KERNEL_CUDA | ACCORD_KERNEL_GANGS | ACCORD_KERNEL_LANES};
  const char *signature = read_signature(mark);
  ir_erase(mark);
  describe_parameters(&kernel, signature);
  kernel.entry.name = entry_name(kernel.name, kernel.entry.location);
  survey(&kernel, make_entry_point(&kernel));
  targets_lower_kernel(&kernel.entry, NULL);
  make_record(&kernel, module_record);
  make_stub(&kernel);
  info_add(kernel.name, kernel.entry.location, "Generating a CUDA kernel");
  return kernel.entry;
}

void cuf_kernels_build(Value module_record, EntryPoint **entries) {
  Value marker = LLVMGetNamedFunction(ir_module, CUF_MARK_KERNEL);
  FOR_EACH_OF (mark, marker ? ir_users(marker) : NULL)
    arrput(*entries, build_kernel(mark, module_record));
}
