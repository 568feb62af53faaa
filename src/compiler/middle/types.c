// Source-level types, read from the debug info.
#include "middle/types.h"

#include "middle/clang.h"
#include "middle/unit.h"

#include <llvm-c/DebugInfo.h>
#include <strings.h>
#include <sys/param.h>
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
    Member member = {arena_copy(facts.name, facts.name_length), facts.base,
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
  if (!(is_pair || is_wrapped) || describe(members[0].type).tag != TAG_BASE)
    return NULL;
  return members[0].type;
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

bool type_is_allocatable(Metadata type) {
  return describe(type).is_allocatable;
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
  if (facts.tag != TAG_ARRAY)
    return 0;
  return facts.element_count + type_rank(facts.base);
}

// x86-64's extended real, which takes more room than it fills.
enum { EXTENDED_BITS = 80, EXTENDED_BYTES = 16 };

static int64_t array_bytes(Metadata type) {
  ShimType facts = describe(type);
  int64_t bytes = type_bytes(facts.base);
  for (unsigned i = 0; i < facts.element_count && bytes >= 0; i++) {
    ShimBound count = shim_subrange_count(shim_type_element(type_plain(type), i));
    if (!count.is_constant || count.constant < 0)
      return -1;
    bytes *= count.constant;
  }
  return bytes;
}

int64_t type_bytes(Metadata type) {
  ShimType facts = describe(type);
  if (type_class(type) == TYPE_DESCRIPTOR)
    return ir_size_of(type_of_descriptor(type));
  if (facts.tag == TAG_POINTER || type_class(type) == TYPE_REFERENCE)
    return sizeof(void *);
  if (facts.tag == TAG_BASE && unit_is_fortran() && facts.bits % EXTENDED_BITS == 0)
    return (int64_t)facts.bits / EXTENDED_BITS * EXTENDED_BYTES;
  // Flang leaves out the padding at the end of a derived type.
  if (facts.tag == TAG_STRUCTURE && unit_is_fortran() && facts.bits)
    return ((int64_t)facts.bits / 8 + type_alignment(type) - 1) & -(int64_t)type_alignment(type);
  if (facts.tag == TAG_ARRAY)
    return array_bytes(type);
  return facts.bits ? (int64_t)facts.bits / 8 : -1;
}

static bool is_record(unsigned tag) {
  return tag == TAG_CLASS || tag == TAG_STRUCTURE || tag == TAG_UNION;
}

static unsigned number_alignment(Type type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    type = LLVMGetElementType(type);
  return LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(ir_module), type);
}

// Flang describes characters of two and of four bytes alike.
static unsigned wide_character_bytes(ShimType string) {
  return string.bits % 32 ? sizeof(char16_t) : sizeof(char32_t);
}

// What follows from the kind of a type, leaving aside a record's members and what the user states.
static unsigned natural_alignment(Metadata type) {
  ShimType facts = shim_describe_type(type);
  NumberKind kind;
  if (is_wrapper(facts.tag) || facts.tag == TAG_MEMBER || facts.tag == TAG_INHERITANCE)
    return type_alignment(facts.base);
  switch (type_class(type)) {
  case TYPE_ARRAY:
    if (LLVMDITypeGetFlags(type) & LLVMDIFlagVector)
      return (unsigned)type_bytes(type);
    return type_alignment(facts.base);
  case TYPE_NUMBER:
    return number_alignment(type_of_number(type, &kind));
  case TYPE_STRING:
    return facts.encoding == ENCODING_UCS ? wide_character_bytes(facts) : 1;
  case TYPE_RECORD:
    return 1;
  default:
    return sizeof(void *);
  }
}

unsigned type_alignment(Metadata type) {
  ShimType facts = shim_describe_type(type);
  unsigned alignment = natural_alignment(type);
  if (type)
    alignment = MAX(alignment, LLVMDITypeGetAlignInBits(type) / 8);
  for (unsigned i = 0; is_record(facts.tag) && i < facts.element_count; i++) {
    Metadata member = shim_type_element(type, i);
    if (shim_describe_type(member).is_static)
      continue;
    unsigned inner = type_alignment(member);
    alignment = MAX(alignment, inner);
  }
  return alignment;
}

Member *type_members(Metadata type) {
  return type_class(type) == TYPE_RECORD ? members_of(type) : NULL;
}

bool type_is_empty(Metadata type) {
  return type_class(type) == TYPE_RECORD && !members_of(type);
}

// Not positive unless it is an array whose elements have a known size.
static int64_t stride_of(Metadata type) {
  return type_class(type) == TYPE_ARRAY ? type_bytes(type_element(type)) : 0;
}

static bool member_holds(Member member, int64_t offset) {
  return offset >= member.offset && offset < member.offset + type_bytes(member.type);
}

const char *type_path_at(Metadata type, int64_t offset, Metadata *found) {
  *found = type;
  int64_t stride = stride_of(type);
  if (stride > 0 && offset >= 0)
    return arena_format("%s%s", unit_any_subscripts(),
                        type_path_at(type_element(type), offset % stride, found));
  FOR_EACH_OF (member, type_members(type)) {
    if (type_is_empty(member.type) || !member_holds(member, offset))
      continue;
    const char *rest = type_path_at(member.type, offset - member.offset, found);
    if (!*member.name)
      return rest;
    return arena_format("%s%s%s", unit_member_separator(), member.name, rest);
  }
  return "";
}

Metadata type_of_member_at(Metadata type, int64_t offset, const char *name) {
  int64_t stride = stride_of(type);
  if (stride > 0 && offset >= 0)
    return type_of_member_at(type_element(type), offset % stride, name);
  FOR_EACH_OF (member, type_members(type)) {
    if (!member_holds(member, offset))
      continue;
    Metadata inner = type_of_member_at(member.type, offset - member.offset, name);
    if (!inner && strcasecmp(member.name, name) == 0)
      return member.type;
    return inner;
  }
  return NULL;
}

static bool is_extended(ShimType facts) {
  if (unit_is_fortran())
    return facts.bits % EXTENDED_BITS == 0;
  return clang_is_long_double(facts);
}

// A size of 2 or 16 has two formats. C's complex numbers are all named alike, and get the one that
// keeps every bit.
static Type real_format(ShimType facts, int64_t bytes) {
  if (bytes == 2 && clang_is_bfloat(facts))
    return LLVMBFloatTypeInContext(ir_context);
  if (bytes == 2)
    return LLVMHalfTypeInContext(ir_context);
  if (bytes == 4)
    return ir_float;
  if (bytes <= 8)
    return ir_double;
  if (is_extended(facts))
    return LLVMX86FP80TypeInContext(ir_context);
  return LLVMFP128TypeInContext(ir_context);
}

// The base type behind an enumeration or std::complex.
static ShimType describe_number(Metadata type) {
  ShimType facts = describe(type);
  if (facts.tag == TAG_ENUMERATION && facts.base)
    return describe(facts.base);
  if (is_record(facts.tag))
    return describe(standard_complex_content(type));
  return facts;
}

// Of a number, or of each part of a complex one.
static NumberKind part_kind(unsigned encoding) {
  switch (encoding) {
  case ENCODING_FLOAT:
  case ENCODING_COMPLEX:
    return NUMBER_REAL;
  case ENCODING_BOOLEAN:
    return NUMBER_BOOLEAN;
  case ENCODING_UNSIGNED:
  case ENCODING_UNSIGNED_CHAR:
  case ENCODING_UTF:
    return NUMBER_UNSIGNED;
  default:
    return NUMBER_SIGNED;
  }
}

static Type part_type(ShimType facts, int64_t bytes) {
  if (part_kind(facts.encoding) == NUMBER_REAL)
    return real_format(facts, bytes);
  return LLVMIntTypeInContext(ir_context, (unsigned)bytes * 8);
}

Type type_of_number(Metadata type, NumberKind *kind) {
  ShimType facts = describe_number(type);
  bool is_complex = facts.encoding == ENCODING_COMPLEX ||
                    facts.encoding == ENCODING_COMPLEX_INTEGER || is_record(describe(type).tag);
  if (is_complex) {
    *kind = NUMBER_COMPLEX;
    return LLVMVectorType(part_type(facts, type_bytes(type) / 2), 2);
  }
  *kind = part_kind(facts.encoding);
  return part_type(facts, type_bytes(type));
}

// Flang describes real(3) as real(2).
Type type_other_format(Metadata type) {
  ShimType facts = describe_number(type);
  if (facts.encoding == ENCODING_COMPLEX && facts.bits == 256 && !unit_is_fortran())
    return LLVMX86FP80TypeInContext(ir_context);
  bool has_halves = (facts.encoding == ENCODING_FLOAT && facts.bits == 16) ||
                    (facts.encoding == ENCODING_COMPLEX && facts.bits == 32);
  if (has_halves && unit_is_fortran())
    return LLVMBFloatTypeInContext(ir_context);
  return NULL;
}

unsigned type_narrowed_bits(Metadata type) {
  if (unit_is_fortran())
    return 0;
  ShimType facts = describe_number(type);
  unsigned bits = clang_stated_width(facts);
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
  // A scalar of a derived type has its table there.
  if (dimensions == ir_pointer)
    return 0;
  return (int)LLVMGetArrayLength2(dimensions);
}

Type type_of_stored_number(Metadata type) {
  NumberKind kind;
  Type number = type_of_number(type, &kind);
  if (kind != NUMBER_COMPLEX)
    return number;
  Type parts[] = {LLVMGetElementType(number), LLVMGetElementType(number)};
  return LLVMStructTypeInContext(ir_context, parts, 2, false);
}
