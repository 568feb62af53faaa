// Whether device code may change a descriptor that the runtime has attached.
//
// If no file's can, the runtime answers the host's questions about a member's bounds from what it
// has attached, and downloads nothing. Only Fortran can name a descriptor. It changes one as a
// whole, and so with its address: by a store that holds an address, by a copy of memory, or through
// flang's runtime. Nothing is attached in memory that device code sets aside, and flang tags as
// data only what holds no descriptor. A routine of another file is judged with that file.
#include "middle/descriptor_writes.h"

#include "middle/alias_tags.h"
#include "middle/callees.h"
#include "middle/constructs/cuf.h"
#include "middle/constructs/derived.h"
#include "middle/device_routines.h"
#include "middle/flang.h"
#include "middle/memory.h"

static bool holds_address(Type type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return holds_address(LLVMGetElementType(type));
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
      if (holds_address(LLVMStructGetTypeAtIndex(type, i)))
        return true;
  return type == ir_pointer;
}

// What a call gives is the runtime's own, such as the state of a `print`.
static bool may_be_attached(Value address) {
  Value base = memory_base(address);
  bool is_constant =
      LLVMIsAGlobalVariable(base) ? LLVMIsGlobalConstant(base) : LLVMIsAConstant(base) != NULL;
  return ir_is_pointer(address) && !is_constant && !memory_is_local(base) &&
         !(ir_callee(base) && flang_runtime_name(ir_callee(base)));
}

static bool copy_may_set(Value copy) {
  int64_t bytes;
  if (ir_constant_of(LLVMGetOperand(copy, 2), &bytes) && bytes < (int64_t)sizeof(AccordDescriptor))
    return false;
  return !alias_tags_say_data(copy) && may_be_attached(LLVMGetOperand(copy, 0));
}

// An entry point changes only its first argument, or what that describes. Device code does not
// reallocate in an assignment.
static bool runtime_call_may_set(Value call) {
  if (call_has(call, CALLEE_ASSIGNS))
    return ir_has_tag(call, TAG_PLAIN_TYPE) || ir_has_tag(call, TAG_OWNING_TYPE);
  if (!LLVMGetNumArgOperands(call) || callee_of(ir_callee(call))->array.operation)
    return false;
  return call_has(call, CALLEE_INITIALIZES) || may_be_attached(LLVMGetOperand(call, 0));
}

static bool may_set(Value instruction) {
  if (ir_is(instruction, LLVMStore))
    return holds_address(ir_accessed_type(instruction)) &&
           may_be_attached(ir_address_of(instruction));
  if (LLVMIsAMemIntrinsic(instruction))
    return copy_may_set(instruction);
  return ir_callee(instruction) && flang_runtime_name(ir_callee(instruction)) &&
         runtime_call_may_set(instruction);
}

bool device_code_may_set_descriptors(Region **regions) {
  if (!unit_is_fortran())
    return false;
  Value *functions = device_routines(regions);
  FOR_EACH (region, regions) {
    assert(region->stage == REGION_OUTLINED);
    arrput(functions, region->function);
  }
  FOR_EACH_OF (function, ir_functions())
    if (cuf_is_kernel(function))
      arrput(functions, function);
  FOR_EACH (function, functions)
    FOR_EACH_OF (instruction, ir_all_instructions(function))
      if (may_set(instruction))
        return true;
  return false;
}
