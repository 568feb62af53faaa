// Builds and recognises Accord's own operations in the IR.
#include "middle/intrinsics.h"

#include "middle/section.h"
#include "middle/unit.h"

#include <assert.h>

#define INTRINSIC_ATTRIBUTE "accord-intrinsic"

// A symbol goes on with the types of the arguments, so that each overload has its own.
#define AS_PREFIX(name, spelling) "accord." spelling "(",
static const char *const prefixes[] = {INTRINSICS(AS_PREFIX)};

static const char *overload_name(Intrinsic intrinsic, Value *arguments, size_t count) {
  assert(intrinsic < INTRINSIC_NONE && count > 0);
  const char *name = prefixes[intrinsic];
  for (size_t i = 0; i < count; i++) {
    char *type = LLVMPrintTypeToString(LLVMTypeOf(arguments[i]));
    name = arena_format("%s%s%s", name, type, i + 1 < count ? "," : ")");
    LLVMDisposeMessage(type);
  }
  return name;
}

static bool touches_memory(Intrinsic intrinsic) {
  return intrinsic == INTRINSIC_CONTRIBUTE || intrinsic == INTRINSIC_FILL ||
         intrinsic == INTRINSIC_FOLD_MEMORY || intrinsic == INTRINSIC_COPY_OF ||
         intrinsic == INTRINSIC_RELEASE || intrinsic == INTRINSIC_OVERLAY;
}

static bool gives_memory(Intrinsic intrinsic) {
  return intrinsic == INTRINSIC_STORAGE || intrinsic == INTRINSIC_COPY_OF;
}

// Each has an effect, if only on a hidden state, so LLVM keeps them all and keeps them in order.
// The attributes forbid it to merge two, or to put one under a new condition.
Value intrinsic_build_with(Intrinsic intrinsic, Type result, Value *arguments, size_t count) {
  Value call = ir_call_with(overload_name(intrinsic, arguments, count), result, arguments, count);
  Value function = ir_callee(call);
  ir_set_number_attribute(function, INTRINSIC_ATTRIBUTE, intrinsic);
  if (!touches_memory(intrinsic))
    shim_set_memory_effects(function, true);
  static const char *const attributes[] = {"convergent", "nomerge", "willreturn"};
  for (size_t i = 0; i < COUNT_OF(attributes); i++)
    ir_add_attribute(function, LLVMAttributeFunctionIndex, attributes[i]);
  if (gives_memory(intrinsic))
    ir_add_attribute(function, LLVMAttributeReturnIndex, "nonnull");
  return call;
}

Intrinsic intrinsic_of(Value instruction) {
  Value callee = ir_callee(instruction);
  if (!callee)
    return INTRINSIC_NONE;
  int64_t number = ir_number_attribute(callee, INTRINSIC_ATTRIBUTE);
  return number < 0 ? INTRINSIC_NONE : (Intrinsic)number;
}

Value intrinsic_token(Value instruction) {
  switch (intrinsic_of(instruction)) {
  case INTRINSIC_FOLD:
  case INTRINSIC_STORAGE:
  case INTRINSIC_FILL:
  case INTRINSIC_FOLD_MEMORY:
    return LLVMGetOperand(instruction, 0);
  default:
    return NULL;
  }
}

Value *intrinsics_in(Value function, Intrinsic intrinsic) {
  Value *found = NULL;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (intrinsic_of(instruction) == intrinsic)
      arrput(found, instruction);
  return found;
}

unsigned intrinsic_alignment(Value memory) {
  assert(gives_memory(intrinsic_of(memory)));
  LLVMAttributeRef stated =
      LLVMGetCallSiteEnumAttribute(memory, LLVMAttributeReturnIndex, ir_attribute_kind("align"));
  return stated ? (unsigned)LLVMGetEnumAttributeValue(stated) : LEAST_STORAGE_ALIGNMENT;
}

void intrinsic_raise_alignment(Value memory, unsigned alignment) {
  if (alignment > intrinsic_alignment(memory))
    LLVMAddCallSiteAttribute(
        memory, LLVMAttributeReturnIndex,
        LLVMCreateEnumAttribute(ir_context, ir_attribute_kind("align"), alignment));
}

Value intrinsic_begin_elements(Value call) {
  Intrinsic intrinsic = intrinsic_of(call);
  assert(intrinsic == INTRINSIC_FILL || intrinsic == INTRINSIC_FOLD_MEMORY);
  Dimension *dimensions = section_read_dimensions(
      call, intrinsic == INTRINSIC_FILL ? FILL_DIMENSIONS : FOLD_DIMENSIONS);
  Dimension line = {LLVMGetOperand(call, ARRAY_COUNT), LLVMGetOperand(call, ARRAY_STRIDE)};
  if (!dimensions)
    arrput(dimensions, line);
  Value offset = ir_int64(0), after;
  for (ptrdiff_t i = arrlen(dimensions) - 1; i >= 0; i--)
    offset = ir_add(offset,
                    ir_multiply(ir_begin_loop(dimensions[i].count, &after), dimensions[i].stride));
  return offset;
}
