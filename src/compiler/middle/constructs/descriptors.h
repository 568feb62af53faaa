// The descriptors that flang builds in temporaries, and what it has put in them.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_DESCRIPTORS_H
#define ACCORD_MIDDLE_CONSTRUCTS_DESCRIPTORS_H

#include "middle/types.h"

// Fields of a descriptor's IR type. DESCRIPTOR_FIELD_DIMENSIONS follows them.
enum {
  DESCRIPTOR_FIELD_BASE = 0,
  DESCRIPTOR_FIELD_ELEMENT_BYTES = 1,
  DESCRIPTOR_FIELD_TYPE = 4,
  DESCRIPTOR_FIELD_ATTRIBUTE = 5,
};
enum { DESCRIPTOR_ALIGNMENT = _Alignof(AccordDescriptor) };

bool descriptor_is_local(Value memory);
// The descriptor that flang built for a call's argument; null if it is absent, or a variable's own.
Value descriptor_temporary(Value argument);
// What is stored so many bytes into such a descriptor, which may be null; or null.
Value descriptor_field(Value memory, int64_t offset);
// The store that fills a local, if no other store and no copy does; or null.
Value descriptor_sole_store(Value memory);
// Whether a value that was built by insertvalue starts with an address that is not null. Flang
// never changes a temporary that it has set to such a value.
bool descriptor_has_base(Value description);
// Reads a field of a descriptor that is a value, or of one of its parts.
Value descriptor_build_field(Value aggregate, unsigned index);

#endif
