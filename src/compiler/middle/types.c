// Source-level types, read from the debug info.
#include "middle/types.h"

#include <strings.h>

#include "middle/clang.h"
#include "middle/unit.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

// From DWARF 5, sections 7.5.3 and 7.8.
enum {
  TAG_ARRAY = 0x01,
  TAG_CLASS = 0x02,
  TAG_ENUMERATION = 0x04,
  TAG_MEMBER = 0x0d,
  TAG_POINTER = 0x0f,
  TAG_REFERENCE = 0x10,
  TAG_STRING = 0x12,
  TAG_STRUCTURE = 0x13,
  TAG_TYPEDEF = 0x16,
  TAG_UNION = 0x17,
  TAG_INHERITANCE = 0x1c,
  TAG_BASE = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37,
  TAG_RVALUE_REFERENCE = 0x42,
  TAG_ATOMIC = 0x47,
  ENCODING_BOOLEAN = 0x02,
  ENCODING_COMPLEX = 0x03,
  ENCODING_FLOAT = 0x04,
  ENCODING_UNSIGNED = 0x07,
  ENCODING_UNSIGNED_CHAR = 0x08,
  ENCODING_UTF = 0x10,
  ENCODING_UCS = 0x11,
  ENCODING_COMPLEX_INTEGER = 0x80, // as GNU C has it
};

static bool is_wrapper(unsigned tag) {
  return tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT ||
         tag == TAG_ATOMIC;
}

Metadata type_plain(Metadata type) {
  while (is_wrapper(shim_describe_type(type).tag))
    type = shim_describe_type(type).base;
  return type;
}

static ShimType describe(Metadata type) {
  return shim_describe_type(type_plain(type));
}

static Member *members_of(Metadata type) {
  Member *members = NULL;
  for (unsigned i = 0; i < describe(type).element_count; i++) {
    ShimType facts = shim_describe_type(shim_type_element(type_plain(type), i));
    if ((facts.tag != TAG_MEMBER && facts.tag != TAG_INHERITANCE) || facts.is_static)
      continue;
    Member member = {facts.name_length ? arena_copy(facts.name, facts.name_length) : "", facts.base,
                     (int64_t)facts.offset_bits / 8, facts.is_bit_field};
    arrput(members, member);
  }
  return members;
}

// What std::complex holds: one complex number of C's, or two of this type. Null for other classes.
static Metadata standard_complex_content(Metadata type) {
  ShimType facts = describe(type);
  if (!clang_is_named_complex(facts))
    return NULL;
  Member *members = members_of(type);
  bool is_pair = arrlen(members) == 2 && members[0].type == members[1].type;
  bool is_wrapped = arrlen(members) == 1 && describe(members[0].type).encoding == ENCODING_COMPLEX;
  return (is_pair || is_wrapped) && describe(members[0].type).tag == TAG_BASE ? members[0].type
                                                                              : NULL;
}

TypeClass type_class(Metadata type) {
  ShimType facts = describe(type);
  if (facts.has_descriptor)
    return TYPE_DESCRIPTOR;
  switch (facts.tag) {
  case TAG_BASE:
  case TAG_ENUMERATION:
    return TYPE_NUMBER;
  case TAG_POINTER:
    return unit_is_fortran() ? TYPE_DESCRIPTOR : TYPE_POINTER;
  case TAG_REFERENCE:
  case TAG_RVALUE_REFERENCE:
    return TYPE_REFERENCE;
  case TAG_ARRAY:
    return TYPE_ARRAY;
  case TAG_CLASS:
  case TAG_STRUCTURE:
  case TAG_UNION:
    return standard_complex_content(type) ? TYPE_NUMBER : TYPE_RECORD;
  case TAG_STRING:
    return TYPE_STRING;
  default:
    return TYPE_UNKNOWN;
  }
}

static bool has_qualifier(Metadata type, unsigned qualifier) {
  for (ShimType facts = shim_describe_type(type); is_wrapper(facts.tag);
       facts = shim_describe_type(facts.base))
    if (facts.tag == qualifier)
      return true;
  return false;
}

bool type_is_const(Metadata type) {
  if (type_class(type) == TYPE_ARRAY && type_is_const(describe(type).base))
    return true;
  return has_qualifier(type, TAG_CONST);
}

bool type_is_restrict(Metadata type) {
  return has_qualifier(type, TAG_RESTRICT);
}

bool type_is_union(Metadata type) {
  return describe(type).tag == TAG_UNION;
}

bool type_is_closure(Metadata type) {
  return describe(type).tag == TAG_CLASS && !describe(type).name_length;
}

Metadata type_element(Metadata type) {
  ShimType facts = describe(type);
  if (facts.tag == TAG_ARRAY && type_class(facts.base) == TYPE_ARRAY)
    return type_element(facts.base);
  return facts.base;
}

unsigned type_rank(Metadata type) {
  ShimType facts = describe(type);
  return facts.tag == TAG_ARRAY ? facts.element_count + type_rank(facts.base) : 0;
}

int64_t type_bytes(Metadata type) {
  ShimType facts = describe(type);
  if (type_class(type) == TYPE_DESCRIPTOR)
    return ir_size_of(type_of_descriptor(type));
  if (facts.tag == TAG_POINTER || type_class(type) == TYPE_REFERENCE)
    return 8;
  if (facts.tag == TAG_BASE && unit_is_fortran() && facts.bits % 80 == 0)
    return (int64_t)facts.bits / 80 * 16;
  // Flang leaves out the padding at the end of a derived type.
  if (facts.tag == TAG_STRUCTURE && unit_is_fortran() && facts.bits)
    return ((int64_t)facts.bits / 8 + type_alignment(type) - 1) & -(int64_t)type_alignment(type);
  if (facts.tag != TAG_ARRAY)
    return facts.bits ? (int64_t)facts.bits / 8 : -1;
  int64_t bytes = type_bytes(facts.base);
  for (unsigned i = 0; i < facts.element_count && bytes >= 0; i++) {
    ShimBound count = shim_subrange_count(shim_type_element(type_plain(type), i));
    bytes = count.is_constant && count.constant >= 0 ? bytes * count.constant : -1;
  }
  return bytes;
}

static bool is_record(unsigned tag) {
  return tag == TAG_CLASS || tag == TAG_STRUCTURE || tag == TAG_UNION;
}

static unsigned number_alignment(Type type) {
  bool is_complex = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
  return LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(ir_module),
                                is_complex ? LLVMGetElementType(type) : type);
}

// Flang describes characters of two and of four bytes alike.
static unsigned wide_character_bytes(ShimType string) {
  return string.bits % 32 ? sizeof(char16_t) : sizeof(char32_t);
}

unsigned type_alignment(Metadata type) {
  ShimType facts = shim_describe_type(type);
  unsigned alignment = type ? LLVMDITypeGetAlignInBits(type) / 8 : 1, inner = 1;
  NumberKind kind;
  if (is_wrapper(facts.tag) || facts.tag == TAG_MEMBER || facts.tag == TAG_INHERITANCE)
    inner = type_alignment(facts.base);
  else if (type_class(type) == TYPE_ARRAY)
    inner = LLVMDITypeGetFlags(type) & LLVMDIFlagVector ? (unsigned)type_bytes(type)
                                                        : type_alignment(facts.base);
  else if (type_class(type) == TYPE_NUMBER)
    inner = number_alignment(type_of_number(type, &kind));
  else if (type_class(type) == TYPE_STRING)
    inner = facts.encoding == ENCODING_UCS ? wide_character_bytes(facts) : 1;
  else if (type_class(type) != TYPE_RECORD)
    inner = sizeof(void *);
  alignment = inner > alignment ? inner : alignment;
  for (unsigned i = 0; is_record(facts.tag) && i < facts.element_count; i++) {
    Metadata member = shim_type_element(type, i);
    inner = shim_describe_type(member).is_static ? 1 : type_alignment(member);
    alignment = inner > alignment ? inner : alignment;
  }
  return alignment;
}

Member *type_members(Metadata type) {
  return type_class(type) == TYPE_RECORD ? members_of(type) : NULL;
}

const char *type_path_at(Metadata type, int64_t offset, Metadata *found) {
  *found = type;
  int64_t stride = type_class(type) == TYPE_ARRAY ? type_bytes(type_element(type)) : 0;
  if (stride > 0 && offset >= 0)
    return arena_format(unit_is_fortran() ? "(...)%s" : "[...]%s",
                        type_path_at(type_element(type), offset % stride, found));
  FOR_EACH_OF (member, type_members(type)) {
    bool is_empty = type_class(member.type) == TYPE_RECORD && !type_members(member.type);
    if (is_empty || offset < member.offset || offset >= member.offset + type_bytes(member.type))
      continue;
    const char *rest = type_path_at(member.type, offset - member.offset, found);
    const char *separator = unit_is_fortran() ? "%" : ".";
    return *member.name ? arena_format("%s%s%s", separator, member.name, rest) : rest;
  }
  return "";
}

Metadata type_of_member_at(Metadata type, int64_t offset, const char *name) {
  int64_t stride = type_class(type) == TYPE_ARRAY ? type_bytes(type_element(type)) : 0;
  if (stride > 0 && offset >= 0)
    return type_of_member_at(type_element(type), offset % stride, name);
  FOR_EACH_OF (member, type_members(type)) {
    if (offset < member.offset || offset >= member.offset + type_bytes(member.type))
      continue;
    Metadata inner = type_of_member_at(member.type, offset - member.offset, name);
    return inner || strcasecmp(member.name, name) != 0 ? inner : member.type;
  }
  return NULL;
}

// A size of 2 or 16 has two formats. C's complex numbers are all named alike, and get the one that
// keeps every bit.
static Type real_format(ShimType facts, int64_t bytes) {
  if (bytes == 2)
    return clang_is_bfloat(facts) ? LLVMBFloatTypeInContext(ir_context)
                                  : LLVMHalfTypeInContext(ir_context);
  if (bytes <= 8)
    return bytes == 4 ? ir_float : ir_double;
  bool is_extended = unit_is_fortran() ? facts.bits % 80 == 0 : clang_is_long_double(facts);
  return is_extended ? LLVMX86FP80TypeInContext(ir_context) : LLVMFP128TypeInContext(ir_context);
}

// The base type behind an enumeration or std::complex.
static ShimType describe_number(Metadata type) {
  ShimType facts = describe(type);
  if (facts.tag == TAG_ENUMERATION && facts.base)
    return describe(facts.base);
  return is_record(facts.tag) ? describe(standard_complex_content(type)) : facts;
}

static NumberKind integer_kind(unsigned encoding) {
  if (encoding == ENCODING_BOOLEAN)
    return NUMBER_BOOLEAN;
  return encoding == ENCODING_UNSIGNED || encoding == ENCODING_UNSIGNED_CHAR ||
                 encoding == ENCODING_UTF
             ? NUMBER_UNSIGNED
             : NUMBER_SIGNED;
}

Type type_of_number(Metadata type, NumberKind *kind) {
  ShimType facts = describe_number(type);
  bool is_real = facts.encoding == ENCODING_FLOAT || facts.encoding == ENCODING_COMPLEX;
  bool is_complex = facts.encoding == ENCODING_COMPLEX ||
                    facts.encoding == ENCODING_COMPLEX_INTEGER || is_record(describe(type).tag);
  int64_t bytes = type_bytes(type) / (is_complex ? 2 : 1);
  Type part =
      is_real ? real_format(facts, bytes) : LLVMIntTypeInContext(ir_context, (unsigned)bytes * 8);
  *kind = is_real ? NUMBER_REAL : integer_kind(facts.encoding);
  *kind = is_complex ? NUMBER_COMPLEX : *kind;
  return is_complex ? LLVMVectorType(part, 2) : part;
}

// Flang describes real(3) as real(2).
Type type_other_format(Metadata type) {
  ShimType facts = describe_number(type);
  if (facts.encoding == ENCODING_COMPLEX && facts.bits == 256 && !unit_is_fortran())
    return LLVMX86FP80TypeInContext(ir_context);
  bool has_halves = (facts.encoding == ENCODING_FLOAT && facts.bits == 16) ||
                    (facts.encoding == ENCODING_COMPLEX && facts.bits == 32);
  return has_halves && unit_is_fortran() ? LLVMBFloatTypeInContext(ir_context) : NULL;
}

unsigned type_narrowed_bits(Metadata type) {
  ShimType facts = describe_number(type);
  unsigned bits = unit_is_fortran() ? 0 : clang_stated_width(facts);
  return bits < facts.bits ? bits : 0;
}

Type type_of_descriptor(Metadata type) {
  Type fields[10] = {ir_pointer, ir_i64, ir_i32, ir_i8, ir_i8, ir_i8, ir_i8};
  unsigned count = DESCRIPTOR_FIELD_DIMENSIONS;
  if (type_rank(type))
    fields[count++] = LLVMArrayType2(LLVMArrayType2(ir_i64, 3), type_rank(type));
  TypeClass element = type_class(type_element(type));
  if (describe(type).tag != TAG_STRING && element != TYPE_NUMBER && element != TYPE_STRING) {
    fields[count++] = ir_pointer;
    fields[count++] = LLVMArrayType2(ir_i64, 1);
  }
  return LLVMStructTypeInContext(ir_context, fields, count, false);
}

int descriptor_rank(Type type) {
  Type head[] = {ir_pointer, ir_i64, ir_i32, ir_i8, ir_i8, ir_i8, ir_i8};
  if (!unit_is_fortran() || LLVMGetTypeKind(type) != LLVMStructTypeKind ||
      LLVMCountStructElementTypes(type) < COUNT_OF(head))
    return -1;
  for (unsigned i = 0; i < COUNT_OF(head); i++)
    if (LLVMStructGetTypeAtIndex(type, i) != head[i])
      return -1;
  if (LLVMCountStructElementTypes(type) == COUNT_OF(head))
    return 0;
  Type dimensions = LLVMStructGetTypeAtIndex(type, DESCRIPTOR_FIELD_DIMENSIONS);
  return dimensions == ir_pointer ? 0 : (int)LLVMGetArrayLength2(dimensions);
}

Type type_of_stored_number(Metadata type) {
  NumberKind kind;
  Type number = type_of_number(type, &kind);
  if (kind != NUMBER_COMPLEX)
    return number;
  Type parts[] = {LLVMGetElementType(number), LLVMGetElementType(number)};
  return LLVMStructTypeInContext(ir_context, parts, 2, false);
}
