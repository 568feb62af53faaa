// Answers questions about a region, and about what its code takes from outside.
#include "middle/constructs/region.h"

#include "middle/constructs/globals.h"

bool region_is(const Region *region, DirectiveKind kind) {
  return region->construct->directive->kind == kind;
}

Capture *region_capture_of(const Region *region, Value parameter) {
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    if (region->captures[i].value.parameter == parameter)
      return &region->captures[i];
  return NULL;
}

bool region_copies(const Region *region, const Capture *capture) {
  return (region_is(region, DIRECTIVE_KERNELS) || capture->variable.is_member) &&
         !set_has(region->construct->firstprivates, capture->root);
}

static bool is_outside(Span span, Value value) {
  return LLVMIsAArgument(value) || global_needs_mapping(value) ||
         (LLVMIsAInstruction(value) && !span_has(span, value));
}

Value *span_outside_pointers(Span span) {
  Value *found = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(span.blocks))
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (ir_is_pointer(operand) && is_outside(span, operand) && set_add(&seen, operand))
        arrput(found, operand);
  return found;
}
