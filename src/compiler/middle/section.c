// The elements of an array that a clause names, as values in the IR.
#include "middle/section.h"

#include <assert.h>

static bool continues(Dimension inner, Value stride) {
  int64_t count, own, outer;
  return ir_constant_of(inner.count, &count) && ir_constant_of(inner.stride, &own) &&
         ir_constant_of(stride, &outer) && count * own == outer;
}

void section_repeat(Section *section, Value count, Value stride) {
  count = ir_max(count, ir_int64(0));
  if (count == ir_int64(1))
    return;
  Value steps = ir_max(ir_subtract(count, ir_int64(1)), ir_int64(0));
  section->first = ir_add(section->first, ir_multiply(steps, ir_min(stride, ir_int64(0))));
  stride = ir_absolute(stride);
  if (section->dimensions && continues(arrlast(section->dimensions), stride))
    arrlast(section->dimensions).count = ir_multiply(arrlast(section->dimensions).count, count);
  else
    arrput(section->dimensions, ((Dimension){count, stride}));
}

bool section_has_rows(const Section *section) {
  return section->dimensions && section->dimensions[0].stride == section->element_bytes;
}

static Value build_inner_span(const Section *section, ptrdiff_t rank) {
  if (rank == 0)
    return section->element_bytes;
  Dimension last = section->dimensions[rank - 1];
  if (rank == 1 && section_has_rows(section))
    return ir_multiply(last.count, last.stride);
  Value inner = build_inner_span(section, rank - 1);
  Value is_empty = ir_compare(LLVMIntEQ, ir_min(inner, last.count), ir_int64(0));
  return ir_select(is_empty, ir_int64(0),
                   ir_add(inner, ir_multiply(ir_subtract(last.count, ir_int64(1)), last.stride)));
}

Value section_build_span(const Section *section) {
  return build_inner_span(section, arrlen(section->dimensions));
}

// Relies on each dimension's stride being at least the span of those inside it, as in any array.
// The remainder by that stride is then the place within one such span, or lies in the gap after it.
// A negative distance is huge as an unsigned number, so one comparison tests both ends.
Value section_build_contains(const Section *section, Value distance, Value bytes) {
  Value room = ir_subtract(section_build_span(section), ir_subtract(bytes, ir_int64(1)));
  Value inside = ir_compare(LLVMIntULT, distance, ir_max(room, ir_int64(0)));
  for (ptrdiff_t rank = arrlen(section->dimensions) - 1; rank >= section_has_rows(section);
       rank--) {
    Value stride = ir_max(section->dimensions[rank].stride, ir_int64(1));
    distance = LLVMBuildURem(ir_builder, distance, stride, "");
    inside = ir_and(inside, ir_compare(LLVMIntULT, distance, build_inner_span(section, rank)));
  }
  return inside;
}

void section_pass_dimensions(const Section *section, Value **arguments) {
  FOR_EACH (dimension, section->dimensions) {
    arrput(*arguments, dimension.count);
    arrput(*arguments, dimension.stride);
  }
}

Dimension *section_read_dimensions(Value call, unsigned first) {
  assert(first <= LLVMGetNumArgOperands(call) && (LLVMGetNumArgOperands(call) - first) % 2 == 0);
  Dimension *dimensions = NULL;
  for (unsigned i = first; i < LLVMGetNumArgOperands(call); i += 2)
    arrput(dimensions, ((Dimension){LLVMGetOperand(call, i), LLVMGetOperand(call, i + 1)}));
  return dimensions;
}

static void add_index(void *context, Value index, int64_t scale) {
  Value *distance = context;
  *distance = ir_add(*distance, ir_multiply(ir_resize(index, ir_i64), ir_int64(scale)));
}

// Subscripts are preferred to addresses, which would count as uses of the array.
Value section_build_distance(Value pointer, Value base) {
  Value distance = ir_int64(0);
  int64_t own, other;
  Value root = ir_split_offset(base, &other);
  for (Value next; !ir_same_expression(next = ir_split_offset(pointer, &own), root);
       pointer = LLVMGetOperand(next, 0)) {
    if (!ir_is(next, LLVMGetElementPtr))
      return ir_add(distance, ir_subtract(ir_resize(pointer, ir_i64), ir_resize(base, ir_i64)));
    own += shim_element_offsets(next, add_index, (void *)&distance);
    distance = ir_add(distance, ir_int64(own));
  }
  return ir_add(distance, ir_int64(own - other));
}
