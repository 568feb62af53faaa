// Works out which bytes an operand of a private, firstprivate or reduction clause stands for.
#include "middle/constructs/measure.h"

#include "middle/constructs/host_calls.h"

static Section section_of_bytes(Value bytes, Value element_bytes) {
  Section section = {ir_int64(0), element_bytes && bytes ? element_bytes : bytes, NULL};
  if (bytes && element_bytes)
    section_repeat(&section, LLVMBuildSDiv(ir_builder, bytes, element_bytes, ""), element_bytes);
  return section;
}

static Value field(Value aggregate, unsigned index) {
  return LLVMBuildExtractValue(ir_builder, aggregate, index, "");
}

// What is not allocated has no elements, whatever its descriptor still says.
static Section section_of_descriptor(Value descriptor, Value element_bytes) {
  Section section = {ir_int64(0), element_bytes ? element_bytes : field(descriptor, 1), NULL};
  Value exists = LLVMBuildIsNotNull(ir_builder, field(descriptor, 0), "");
  if (!element_bytes)
    section.element_bytes = ir_select(exists, section.element_bytes, ir_int64(0));
  for (int i = 0; i < descriptor_rank(LLVMTypeOf(descriptor)); i++) {
    Value dimension = field(field(descriptor, DESCRIPTOR_FIELD_DIMENSIONS), i);
    section_repeat(&section, ir_select(exists, field(dimension, FIELD_EXTENT), ir_int64(0)),
                   field(dimension, FIELD_STRIDE));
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
  section.element_bytes =
      element_bytes ? element_bytes : marker_field(construct, temporary, DESCRIPTOR_ELEMENT_BYTES);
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

static Section fortran_whole(const Construct *construct, const Reference *reference,
                             Value element_bytes) {
  if (reference->kind == REFERENCE_DESCRIPTOR) {
    Type type = reference_descriptor_type(reference);
    return section_of_descriptor(construct_is_compute(construct)
                                     ? host_load_optional(type, reference->address)
                                     : ir_load(type, reference->address),
                                 element_bytes);
  }
  const Variable *variable = variable_at(reference->address);
  bool is_variable = variable && variable->type == reference->type;
  Value bytes = variable_build_bytes(is_variable ? reference->address : NULL, reference->type);
  Value marked = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_WHOLE));
  return bytes ? section_of_bytes(bytes, element_bytes)
               : section_of_marker(construct, marked, element_bytes);
}

static Measures measure_fortran(const Construct *construct, const Reference *reference,
                                Value element_bytes) {
  Measures measures = {.whole = fortran_whole(construct, reference, element_bytes)};
  Value part = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_PART));
  Value whole = descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_WHOLE));
  measures.named = reference->operand->bounds ? section_of_marker(construct, part, element_bytes)
                                              : measures.whole;
  if (!reference->operand->bounds || !measures.named.element_bytes)
    return measures;
  Value start = marker_field(construct, part, 0), origin = marker_field(construct, whole, 0);
  if (start && origin)
    measures.named.first = ir_add(measures.named.first, section_build_distance(start, origin));
  else
    measures.named = (Section){0};
  return measures;
}

static Measures measure_c(const Reference *reference, Value element_bytes) {
  int64_t rank = reference_rank(reference);
  Value bytes = rank ? NULL : LLVMGetOperand(reference->marker, MARKER_BYTES);
  if (rank && reference->kind == REFERENCE_OBJECT)
    bytes = type_bytes(reference->type) >= 0
                ? ir_int64(type_bytes(reference->type))
                : variable_build_bytes(reference->address, reference->type);
  Measures measures = {.whole = section_of_bytes(bytes, element_bytes)};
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
  return unit_is_fortran() ? measure_fortran(construct, reference, element_bytes)
                           : measure_c(reference, element_bytes);
}

void measures_pack_descriptor(Value descriptor) {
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
