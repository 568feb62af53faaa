// Measures a variable that is to be private, and builds what stands in for it.
#include "middle/constructs/privatee.h"

#include "middle/intrinsics.h"

static bool add_leaves(Privatee *privatee, Metadata type, int64_t offset) {
  if (type_class(type) == TYPE_ARRAY) {
    int64_t stride = type_bytes(type_element(type));
    for (int64_t done = 0; done < type_bytes(type); done += stride)
      if (!add_leaves(privatee, type_element(type), offset + done))
        return false;
    return true;
  }
  FOR_EACH_OF (member, type_members(type))
    if (member.is_bit_field || !add_leaves(privatee, member.type, offset + member.offset))
      return false;
  if (type_class(type) != TYPE_NUMBER)
    return type_class(type) == TYPE_RECORD;
  Leaf leaf = {.offset = offset};
  leaf.type = type_of_number(type, &leaf.kind);
  if (leaf.kind == NUMBER_COMPLEX && privatee->operation == REDUCTION_ADD) {
    leaf = (Leaf){offset, LLVMGetElementType(leaf.type), NUMBER_REAL};
    arrput(privatee->leaves, leaf);
    leaf.offset += ir_size_of(leaf.type);
  }
  arrput(privatee->leaves, leaf);
  bool is_bitwise =
      privatee->operation >= REDUCTION_BIT_AND && privatee->operation <= REDUCTION_BIT_XOR;
  if (leaf.kind == NUMBER_COMPLEX)
    return privatee->operation == REDUCTION_MULTIPLY && ir_size_of(leaf.type) <= 16;
  return !(is_bitwise && leaf.kind == NUMBER_REAL);
}

static Value field(Value descriptor, unsigned index) {
  return LLVMBuildExtractValue(ir_builder, descriptor, index, "");
}

static Value build_element_count(Value descriptor) {
  Value count = ir_int64(1);
  for (int i = 0; i < descriptor_rank(LLVMTypeOf(descriptor)); i++)
    count = ir_multiply(count, field(field(field(descriptor, DESCRIPTOR_FIELD_DIMENSIONS), i), 1));
  return count;
}

// Elements outside a section of one dimension need not be present, so a reduction leaves them
// alone.
static void narrow_to_section(Privatee *privatee, const Construct *construct) {
  Value part = descriptor_temporary(LLVMGetOperand(privatee->reference.marker, MARKER_PART));
  Value whole = descriptor_temporary(LLVMGetOperand(privatee->reference.marker, MARKER_WHOLE));
  int rank = part && whole ? descriptor_rank(LLVMGetAllocatedType(part)) : -1;
  if (rank != 0 && rank != 1)
    return;
  Value start = reference_rebuild(descriptor_field(part, 0), construct);
  Value origin = reference_rebuild(descriptor_field(whole, 0), construct);
  privatee->first = ir_subtract(ir_resize(start, ir_i64), ir_resize(origin, ir_i64));
  privatee->count =
      rank ? reference_rebuild(descriptor_field(part, DESCRIPTOR_FIRST_EXTENT), construct)
           : ir_int64(1);
  if (rank)
    privatee->stride =
        reference_rebuild(descriptor_field(part, DESCRIPTOR_FIRST_STRIDE), construct);
}

static void measure_fortran(Privatee *privatee, const Construct *construct) {
  Reference *reference = &privatee->reference;
  if (reference->kind == REFERENCE_DESCRIPTOR) {
    privatee->descriptor = reference_descriptor_type(reference);
    Value descriptor = ir_load(privatee->descriptor, reference->address);
    privatee->stride = field(descriptor, 1);
    privatee->count = ir_max(build_element_count(descriptor), ir_int64(0));
    privatee->bytes = ir_multiply(privatee->count, privatee->stride);
  } else {
    bool is_whole =
        variable_at(reference->address) && variable_at(reference->address)->type == reference->type;
    privatee->bytes = variable_build_bytes(is_whole ? reference->address : NULL, reference->type);
    if (privatee->bytes && privatee->stride)
      privatee->count = LLVMBuildSDiv(ir_builder, privatee->bytes, privatee->stride, "");
  }
  if (privatee->leaves)
    narrow_to_section(privatee, construct);
}

static void measure_c(Privatee *privatee) {
  Reference *reference = &privatee->reference;
  int64_t rank = reference_rank(reference);
  Value section[3] = {ir_int64(0), ir_int64(1), LLVMGetOperand(reference->marker, MARKER_BYTES)};
  Value end = section[2];
  for (int64_t depth = 0; depth < rank; depth++) {
    reference_build_subscript(reference, depth, section);
    Value last = ir_multiply(ir_add(section[0], section[1]), section[2]);
    end = ir_add(privatee->first, last);
    privatee->first = ir_add(privatee->first, ir_multiply(section[0], section[2]));
    if (section[1] != ir_int64(1))
      break;
  }
  if (privatee->stride)
    privatee->count =
        LLVMBuildSDiv(ir_builder, ir_subtract(end, privatee->first), privatee->stride, "");
  if (reference->kind == REFERENCE_POINTER && rank == 0)
    reference->kind = REFERENCE_OBJECT;
  if (reference->kind == REFERENCE_POINTER) {
    privatee->start = privatee->first;
    privatee->bytes = ir_subtract(end, privatee->first);
  } else {
    int64_t bytes = type_bytes(reference->type);
    privatee->bytes =
        bytes >= 0 ? ir_int64(bytes) : variable_build_bytes(reference->address, reference->type);
    privatee->bytes = privatee->bytes ? privatee->bytes : end;
  }
}

static Metadata element_of(const Reference *reference) {
  Metadata type = reference->type;
  if (reference->kind == REFERENCE_DESCRIPTOR ||
      (reference->kind == REFERENCE_POINTER && reference_rank(reference)))
    type = type_element(type);
  return type_class(type) == TYPE_ARRAY ? type_element(type) : type;
}

bool privatee_describe(Privatee *privatee, const Construct *construct, ptrdiff_t operand) {
  const Clause *clause = construct_clause_of(construct, operand);
  *privatee = (Privatee){reference_of(construct, operand), clause->reduction, .start = ir_int64(0),
                         .first = ir_int64(0)};
  const char *text = privatee->reference.operand->text;
  Metadata element = privatee->reference.address ? element_of(&privatee->reference) : NULL;
  if (clause->kind == CLAUSE_REDUCTION && !add_leaves(privatee, element, 0)) {
    diagnose_error(construct->directive->location,
                   "`%s` cannot be reduced with `%s`, given its type", text,
                   reduction_spelling(clause->reduction));
    return false;
  }
  privatee->stride = privatee->leaves ? ir_int64(type_bytes(element)) : NULL;
  bool is_table = !unit_is_fortran() && reference_rank(&privatee->reference) > 1 &&
                  type_class(element) == TYPE_POINTER;
  ir_before(construct->begin);
  if (privatee->reference.address && !is_table) {
    privatee->reference.address = reference_rebuild(privatee->reference.address, construct);
    if (unit_is_fortran())
      measure_fortran(privatee, construct);
    else
      measure_c(privatee);
  }
  if (!privatee->bytes)
    diagnose_error(construct->directive->location, "`%s` cannot be made private: %s", text,
                   is_table ? "it is a table of pointers" : "its size is not known");
  return privatee->bytes;
}

bool privatee_is_scalar(const Privatee *privatee) {
  TypeClass class = type_class(privatee->reference.type);
  if (class == TYPE_UNKNOWN)
    return variable_is_scalar(privatee->reference.address);
  return privatee->reference.kind == REFERENCE_OBJECT &&
         (class == TYPE_NUMBER || class == TYPE_POINTER);
}

Value privatee_new_variable(const Privatee *privatee, Type type) {
  Value memory = ir_alloca(type);
  if (ir_size_of(type) >= 8 && LLVMGetAlignment(memory) < 8)
    LLVMSetAlignment(memory, 8);
  Variable variable = {.name = privatee->reference.operand->base, .type = privatee->reference.type};
  variable_add(memory, variable);
  return memory;
}

Value privatee_build_origin(const Privatee *privatee) {
  Value address = privatee->reference.address;
  return privatee->reference.kind == REFERENCE_OBJECT ? address : ir_load(ir_pointer, address);
}

Value privatee_wrap(const Privatee *privatee, Value data) {
  Value origin = ir_offset(data, ir_subtract(ir_int64(0), privatee->start));
  if (privatee->reference.kind == REFERENCE_OBJECT) {
    if (!variable_at(origin))
      variable_add(origin, (Variable){.name = privatee->reference.operand->base,
                                      .type = privatee->reference.type});
    return origin;
  }
  if (privatee->reference.kind == REFERENCE_POINTER) {
    Value pointer = privatee_new_variable(privatee, ir_pointer);
    ir_store(origin, pointer);
    return pointer;
  }
  Value descriptor = privatee_new_variable(privatee, privatee->descriptor);
  Value original = ir_load(privatee->descriptor, privatee->reference.address);
  ir_store(LLVMBuildInsertValue(ir_builder, original, origin, 0, ""), descriptor);
  return descriptor;
}

void scope_substitute(const Scope *scope, const Privatee *privatee, Value replacement) {
  const Reference *reference = &privatee->reference;
  int64_t bytes =
      privatee->descriptor ? ir_size_of(privatee->descriptor) : type_bytes(reference->type);
  reference_redirect(scope->span, reference->address, bytes, replacement);
}

Value scope_release(const Scope *scope, Value memory) {
  if (scope->exit) {
    ir_before(scope->exit);
    intrinsic_build(INTRINSIC_RELEASE, ir_void, memory);
  }
  ir_after(memory);
  return memory;
}

Type privatee_storage_type(const Privatee *privatee, int64_t bytes) {
  Type type = variable_storage_type(privatee->reference.address);
  NumberKind kind;
  if (privatee->reference.kind == REFERENCE_OBJECT && type && ir_size_of(type) == bytes &&
      !(LLVMGetTypeKind(type) == LLVMArrayTypeKind && privatee_is_scalar(privatee)))
    return type;
  if (privatee_is_scalar(privatee))
    return type_class(privatee->reference.type) == TYPE_POINTER
               ? ir_pointer
               : type_of_number(privatee->reference.type, &kind);
  return LLVMArrayType2(ir_i8, bytes);
}
