// Works out which bytes an operand of a private, firstprivate or reduction clause stands for.
#include "middle/constructs/measure.h"

#include "middle/constructs/host_calls.h"

#include <assert.h>

static Section section_of_bytes(Value bytes, Value element_bytes) {
  if (!bytes || !element_bytes)
    return (Section){ir_int64(0), bytes, NULL};
  Section section = {ir_int64(0), element_bytes, NULL};
  section_repeat(&section, LLVMBuildSDiv(ir_builder, bytes, element_bytes, ""), element_bytes);
  return section;
}

// What is not allocated has no elements, whatever its descriptor still says.
static Section section_of_descriptor(Value descriptor, Value element_bytes) {
  Section section = {ir_int64(0), element_bytes, NULL};
  if (!element_bytes)
    section.element_bytes = descriptor_build_field(descriptor, DESCRIPTOR_FIELD_ELEMENT_BYTES);
  Value exists =
      LLVMBuildIsNotNull(ir_builder, descriptor_build_field(descriptor, DESCRIPTOR_FIELD_BASE), "");
  if (!element_bytes)
    section.element_bytes = ir_select(exists, section.element_bytes, ir_int64(0));
  for (int i = 0; i < descriptor_rank(LLVMTypeOf(descriptor)); i++) {
    Value dimensions = descriptor_build_field(descriptor, DESCRIPTOR_FIELD_DIMENSIONS);
    Value dimension = descriptor_build_field(dimensions, i);
    Value count = ir_select(exists, descriptor_build_field(dimension, FIELD_EXTENT), ir_int64(0));
    section_repeat(&section, count, descriptor_build_field(dimension, FIELD_STRIDE));
  }
  return section;
}

static Value marker_field(const Construct *construct, Value temporary, int64_t offset) {
  Value value = descriptor_field(temporary, offset);
  return value ? reference_rebuild(value, construct) : NULL;
}

// From a descriptor that flang made for the marker. An assumed size has an extent of -1.
static Section section_of_marker(const Construct *construct, Value temporary, Value element_bytes) {
  Section section = {ir_int64(0), NULL, NULL};
  if (!temporary)
    return section;
  section.element_bytes = element_bytes;
  if (!element_bytes)
    section.element_bytes = marker_field(construct, temporary, DESCRIPTOR_ELEMENT_BYTES);
  for (int i = 0; i < descriptor_rank(LLVMGetAllocatedType(temporary)); i++) {
    int64_t further = (int64_t)i * DESCRIPTOR_DIMENSION_BYTES;
    Value count = marker_field(construct, temporary, DESCRIPTOR_FIRST_EXTENT + further);
    Value stride = marker_field(construct, temporary, DESCRIPTOR_FIRST_STRIDE + further);
    if (!count || !stride || count == ir_int64(-1))
      return (Section){0};
    section_repeat(&section, count, stride);
  }
  return section;
}

// The host measures for a compute construct, and there an optional argument's descriptor may be
// null.
static Value load_descriptor(const Construct *construct, const Reference *reference) {
  Type type = reference_descriptor_type(reference);
  if (construct_is_compute(construct))
    return host_load_optional(type, reference->address);
  return ir_load(type, reference->address);
}

// The address of a first member is also that of the variable around it, which is larger.
static Value build_fortran_bytes(const Reference *reference) {
  const Variable *variable = variable_at(reference->address);
  if (variable && variable->type == reference->type)
    return variable_build_bytes(reference->address, reference->type);
  return variable_build_bytes(NULL, reference->type);
}

static Section fortran_whole(const Construct *construct, const Reference *reference,
                             Value element_bytes) {
  if (reference->kind == REFERENCE_DESCRIPTOR)
    return section_of_descriptor(load_descriptor(construct, reference), element_bytes);
  Value bytes = build_fortran_bytes(reference);
  if (bytes)
    return section_of_bytes(bytes, element_bytes);
  Value marked = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_WHOLE));
  return section_of_marker(construct, marked, element_bytes);
}

static Measures measure_fortran(const Construct *construct, const Reference *reference,
                                Value element_bytes) {
  Measures measures = {.whole = fortran_whole(construct, reference, element_bytes)};
  if (!reference->operand->bounds)
    return (Measures){measures.whole, measures.whole};
  Value part = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_PART));
  Value whole = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_WHOLE));
  measures.named = section_of_marker(construct, part, element_bytes);
  if (!measures.named.element_bytes)
    return measures;
  Value start = marker_field(construct, part, 0), origin = marker_field(construct, whole, 0);
  if (start && origin)
    measures.named.first = ir_add(measures.named.first, section_build_distance(start, origin));
  else
    measures.named = (Section){0};
  return measures;
}

// Null for what a pointer leads to.
static Value build_c_bytes(const Reference *reference) {
  if (!reference_rank(reference))
    return LLVMGetOperand(reference->marker, MARKER_BYTES);
  if (reference->kind != REFERENCE_OBJECT)
    return NULL;
  if (type_bytes(reference->type) >= 0)
    return ir_int64(type_bytes(reference->type));
  return variable_build_bytes(reference->address, reference->type);
}

static Measures measure_c(const Reference *reference, Value element_bytes) {
  int64_t rank = reference_rank(reference);
  Measures measures = {.whole = section_of_bytes(build_c_bytes(reference), element_bytes)};
  measures.named = measures.whole;
  for (int64_t depth = rank - 1; depth >= 0; depth--) {
    Value parts[3];
    reference_build_subscript(reference, depth, parts);
    if (depth == rank - 1)
      measures.named = section_of_bytes(parts[2], element_bytes);
    measures.named.first = ir_add(measures.named.first, ir_multiply(parts[0], parts[2]));
    section_repeat(&measures.named, parts[1], parts[2]);
  }
  return measures;
}

Measures measures_build(const Construct *construct, const Reference *reference,
                        Value element_bytes) {
  assert(reference->address && ir_block_of(reference->marker));
  if (unit_is_fortran())
    return measure_fortran(construct, reference, element_bytes);
  return measure_c(reference, element_bytes);
}

void measures_pack_descriptor(Value descriptor) {
  assert(LLVMIsAAllocaInst(descriptor));
  Value stride = ir_load(ir_i64, ir_offset(descriptor, ir_int64(DESCRIPTOR_ELEMENT_BYTES)));
  for (int i = 0; i < descriptor_rank(LLVMGetAllocatedType(descriptor)); i++) {
    Value shifted = ir_offset(descriptor, ir_int64((int64_t)i * DESCRIPTOR_DIMENSION_BYTES));
    ir_store(stride, ir_offset(shifted, ir_int64(DESCRIPTOR_FIRST_STRIDE)));
    stride =
        ir_multiply(stride, ir_load(ir_i64, ir_offset(shifted, ir_int64(DESCRIPTOR_FIRST_EXTENT))));
  }
}

Section measures_pack(const Section *section) {
  Value bytes = section->element_bytes;
  FOR_EACH (dimension, section->dimensions)
    bytes = ir_multiply(bytes, dimension.count);
  return (Section){ir_int64(0), bytes, NULL};
}
