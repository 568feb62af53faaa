// A variable in a private, firstprivate or reduction clause, and the storage that stands in for it.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PRIVATEE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PRIVATEE_H

#include "middle/constructs/reference.h"

// One number within an element of a reduction.
typedef struct Leaf {
  int64_t offset;
  Type type;
  NumberKind kind;
} Leaf;

typedef struct Privatee {
  Reference reference;
  ReductionOperator operation;
  Value start, bytes; // of the private data, from the origin
  Value first, count; // the bytes before the elements to reduce, and their number
  Value stride;
  Leaf *leaves;
  Type descriptor;
} Privatee;

typedef struct Scope {
  Construct *construct;
  Span span;
  Value token;
  Value entry, exit; // where private data is set up and finished; exit is null if never reached
} Scope;

// Builds the sizes where the operand is evaluated. Reports an operand that cannot be private.
bool privatee_describe(Privatee *privatee, const Construct *construct, ptrdiff_t operand);
bool privatee_is_scalar(const Privatee *privatee);
Type privatee_storage_type(const Privatee *privatee, int64_t bytes);
// A local with the original's name and type.
Value privatee_new_variable(const Privatee *privatee, Type type);
// Where subscript 0 of the original is.
Value privatee_build_origin(const Privatee *privatee);
// The variable that stands for the original inside, given private data for it.
Value privatee_wrap(const Privatee *privatee, Value data);
// The code that sets up private data uses the originals, so it lies outside the span being changed.
void scope_substitute(const Scope *scope, const Privatee *privatee, Value replacement);
// Gives storage back at the scope's exit. Leaves the builder after the storage, and returns it.
Value scope_release(const Scope *scope, Value memory);

#endif
