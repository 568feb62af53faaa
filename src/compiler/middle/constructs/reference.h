// What an operand of a clause refers to, read from its marker.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REFERENCE_H
#define ACCORD_MIDDLE_CONSTRUCTS_REFERENCE_H

#include "middle/constructs/construct.h"
#include "middle/constructs/descriptors.h"
#include "middle/variables.h"

typedef enum ReferenceKind {
  REFERENCE_OBJECT,     // `address` is the data's
  REFERENCE_POINTER,    // `address` is that of a C pointer to the data
  REFERENCE_DESCRIPTOR, // `address` is that of a descriptor of the data
} ReferenceKind;

typedef struct Reference {
  ReferenceKind kind;
  Value address; // null where C has none, as for `this`
  Metadata type; // of what is at the address; may be null
  const Operand *operand;
  Value marker;
} Reference;

// The arguments of an operand marker.
enum {
  MARKER_ADDRESS = 2,
  MARKER_PROBE,
  MARKER_ORIGIN,
  MARKER_BYTES,
  MARKER_RANK,
  MARKER_SUBSCRIPTS,
  MARKER_WHOLE = 2,
  MARKER_PART,
};

// Needs: the operand's marker, and the variables of a function that is prepared.
// Spoils: nothing.
Reference reference_of(const Construct *construct, ptrdiff_t operand);
// Implicit typing makes a new variable of a misspelt name.
// Needs: a construct that is not yet lowered.
// Spoils: nothing.
void references_warn_of_typos(const Construct *construct);
bool reference_is_scalar_variable(const Reference *reference);
// Whether the data lies behind a pointer or a descriptor that is at the address.
bool reference_leads_elsewhere(const Reference *reference);
Type reference_descriptor_type(const Reference *reference);
int64_t reference_rank(const Reference *reference); // of a C section
// Builds a C subscript's lower bound, count and stride.
void reference_build_subscript(const Reference *reference, int64_t depth, Value parts[3]);
// Builds a copy of the computation of a value, from variables and whatever dominates the builder.
Value reference_rebuild(Value value, const Construct *construct);
// Erases a marker with all that only served it.
// Needs: the function's variables.
// Spoils: its temporary descriptors; reference_of, and what reads a Reference's marker.
void marker_erase(Value marker);

#endif
