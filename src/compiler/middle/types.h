// Source-level types, read from the debug info.
#ifndef ACCORD_MIDDLE_TYPES_H
#define ACCORD_MIDDLE_TYPES_H

#include "abi/descriptor.h"
#include "llvm/ir.h"

typedef enum TypeClass {
  TYPE_UNKNOWN,
  TYPE_NUMBER, // also logicals, enumerations and complex numbers
  TYPE_POINTER,
  TYPE_REFERENCE,
  TYPE_ARRAY,
  TYPE_RECORD,
  TYPE_STRING,
  TYPE_DESCRIPTOR, // a Fortran allocatable, pointer, assumed-shape or polymorphic entity
} TypeClass;

typedef enum NumberKind {
  NUMBER_SIGNED,
  NUMBER_UNSIGNED,
  NUMBER_BOOLEAN,
  NUMBER_REAL,
  NUMBER_COMPLEX, // held as a vector of two reals
} NumberKind;

typedef struct Member {
  const char *name; // "" for a base class
  Metadata type;
  int64_t offset;
  bool is_bit_field;
} Member;

// Where the parts of a descriptor lie: in bytes, and the last as a field of its IR type.
enum {
  DESCRIPTOR_ELEMENT_BYTES = offsetof(AccordDescriptor, element_bytes),
  DESCRIPTOR_TYPE = offsetof(AccordDescriptor, type),
  DESCRIPTOR_DIMENSIONS = offsetof(AccordDescriptor, dimensions),
  DESCRIPTOR_FIRST_EXTENT = offsetof(AccordDescriptor, dimensions[0].extent),
  DESCRIPTOR_FIRST_STRIDE = offsetof(AccordDescriptor, dimensions[0].stride),
  DESCRIPTOR_DIMENSION_BYTES = offsetof(AccordDescriptor, dimensions[1]) - DESCRIPTOR_DIMENSIONS,
  DESCRIPTOR_FIELD_DIMENSIONS = 7,
};
enum { FIELD_EXTENT = 1, FIELD_STRIDE }; // of each dimension

// Without typedefs and qualifiers.
Metadata type_plain(Metadata type);
TypeClass type_class(Metadata type);
bool type_is_const(Metadata type);
bool type_is_restrict(Metadata type);
bool type_is_allocatable(Metadata type); // an array
bool type_is_union(Metadata type);
bool type_is_closure(Metadata type);
// What a pointer, reference or descriptor refers to, or the innermost elements of an array.
Metadata type_element(Metadata type);
unsigned type_rank(Metadata type);
// -1 if only the running program knows.
int64_t type_bytes(Metadata type);
// At least what the language gives it.
unsigned type_alignment(Metadata type);
Member *type_members(Metadata type);
// A record without members, which may share its address with another object.
bool type_is_empty(Metadata type);
// Describes the place `offset` bytes into an object, as in `.u.data`, and gives its type.
const char *type_path_at(Metadata type, int64_t offset, Metadata *found);
// The innermost member that holds that place and has a name, in any letter case; or null.
Metadata type_of_member_at(Metadata type, int64_t offset, const char *name);
Type type_of_number(Metadata type, NumberKind *kind);
// As the front ends keep it, with a complex number as a pair that is set one half at a time.
Type type_of_stored_number(Metadata type);
// Another real format that the debug info of a number may mean, or null.
Type type_other_format(Metadata type);
// The width of a _BitInt that does not fill its storage; otherwise 0.
unsigned type_narrowed_bits(Metadata type);
Type type_of_descriptor(Metadata type);
// The rank of a descriptor's IR type, or -1 for any other type.
int descriptor_rank(Type type);

#endif
