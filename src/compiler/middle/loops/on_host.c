// Works out values of a region before its construct is entered.
#include "middle/loops/on_host.h"

#include "middle/constructs/host_calls.h"
#include "middle/loops/invariants.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

static Value scalar_argument(const Region *region, Value argument) {
  const Capture *capture = region_capture_of(region, argument);
  if (capture)
    return capture->kind == CAPTURE_SCALAR ? capture->host_value : NULL;
  if (ir_is_pointer(argument) || LLVMTypeOf(argument) == ir_i1)
    return NULL;
  for (unsigned i = 0; i < LLVMCountParams(region->function); i++)
    if (LLVMGetParam(region->function, i) == argument)
      return LLVMGetOperand(region->call, i);
  return NULL;
}

// The capture, if the user reads a field of its descriptor other than the base; else null.
static const Capture *descriptor_read_by(const Region *region, Value user, Value operand) {
  if (!LLVMIsAArgument(operand) || !ir_is(user, LLVMExtractValue) || !LLVMGetIndices(user)[0])
    return NULL;
  const Capture *capture = region_capture_of(region, operand);
  if (!capture || capture->kind != CAPTURE_DESCRIPTOR)
    return NULL;
  return capture;
}

static Value build_operand(const Region *region, Value user, Value operand, ValueMap **built) {
  const Capture *capture = descriptor_read_by(region, user, operand);
  if (!capture)
    return on_host_build(region, operand, built);
  ir_before(region->construct->enter);
  return host_load_optional(capture->type, capture->root);
}

Value on_host_build(const Region *region, Value value, ValueMap **built) {
  assert(region->stage == REGION_SCHEDULED);
  if (LLVMIsAArgument(value))
    return scalar_argument(region, value);
  if (!LLVMIsAInstruction(value))
    return value;
  if (map_get(*built, value))
    return map_get(*built, value);
  if (!instruction_can_run_anywhere(value))
    return NULL;
  Value *operands = NULL;
  FOR_EACH_OF (operand, ir_operands(value)) {
    arrput(operands, build_operand(region, value, operand, built));
    if (!arrlast(operands))
      return NULL;
  }
  ir_before(region->construct->enter);
  Value copy = ir_clone_with(value, operands);
  LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(region->construct->enter));
  map_put(built, value, copy);
  return copy;
}
