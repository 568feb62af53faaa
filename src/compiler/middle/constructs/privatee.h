// A variable in a private, firstprivate or reduction clause, and the storage that stands in for it.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PRIVATEE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PRIVATEE_H

#include "middle/constructs/leaves.h"
#include "middle/section.h"

typedef struct Privatee {
  Reference reference;
  ClauseKind clause;
  Section section;  // of the original, which the copy stands for
  Value bytes;      // of the copy
  bool has_rest;    // the code may also use elements outside the section, which stay shared
  bool has_sibling; // the directive names another part of the same array
  unsigned alignment;
  Leaf *leaves; // of a reduction
  Type descriptor;
  Value is_present; // null unless it is an optional argument
  bool may_be_null; // its descriptor may not exist; in a compute construct one always does
} Privatee;

// A compute or loop construct, while its clauses are applied.
typedef struct Privatizer {
  Construct *construct;
  Span span;
  Value token;
  Value entry, exit; // where private data is set up and finished; exit is null if never reached
  struct StandIn *stand_ins; // list: what the clauses so far have put in the span
} Privatizer;

bool clause_is_private(ClauseKind kind);
// Builds the sizes where the operand is evaluated. Reports an operand that cannot be private.
// Needs: the operand's marker, and the function's variables.
// Spoils: the builder's place.
bool privatee_describe(Privatee *privatee, const Construct *construct, ptrdiff_t operand);
bool privatee_is_scalar(const Privatee *privatee);
bool privatees_are_siblings(const Privatee *first, const Privatee *second);
// Room for a copy of constant size, as a local with the original's name and type.
Value privatee_new_variable(const Privatee *privatee);
// Room for a copy of any size, for whatever runs one iteration of the construct's loop.
Value privatee_new_storage(const Privatee *privatee, const Privatizer *privatizer);
// Where subscript 0 of the original is.
Value privatee_build_origin(const Privatee *privatee);
// Makes the span use the copy, and returns the variable that now stands for the original. The code
// that sets up private data uses the originals, so it lies outside the span.
// Needs: the builder at the entry.
// Spoils: the builder's place.
Value privatizer_substitute(Privatizer *privatizer, const Privatee *privatee, Value copy);
// Gives storage back at the construct's exit. Leaves the builder after the storage, and returns it.
Value privatizer_release(const Privatizer *privatizer, Value memory);

#endif
