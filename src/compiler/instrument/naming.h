// What an access is to, in the user's words. A tag on the instruction carries it through the
// passes.
#ifndef ACCORD_INSTRUMENT_NAMING_H
#define ACCORD_INSTRUMENT_NAMING_H

#include "instrument/shapes.h"

typedef struct Note {
  Location where;
  const char *text;
} Note;

typedef struct Naming {
  const char *name, *member, *pointer; // as in AccordCheckSite
  const ArrayShape *shape;             // of the last array on the way; null if there is none
  // The array starts `shift` bytes after what its first subscript is added to, or after the address
  // itself if all its subscripts are constant.
  int64_t shift;
  bool is_constant, has_origin;
  bool is_written_by_user; // as opposed to named only by its pointer
  bool is_exempt, is_temporary;
  bool is_container; // the name is that of an object whose member function gave the address
  Note *notes;       // list
  const struct Naming **arguments; // of a call: list, with null for those that have no name
} Naming;

void naming_start(void);
// Null if the instruction has none.
Naming *naming_of(Value instruction);
void naming_attach(Value instruction, Naming naming);
// The getelementptr of the array's first variable subscript, or null. The naming may be null.
Value naming_first_subscript(const Naming *naming, Value address);
// Builds where the subscripted array starts. Null if that can no longer be told.
Value naming_build_origin(const Naming *naming, Value address);
// These two read a naming that may be null, and give null if it lacks the part.
const ArrayShape *naming_shape(const Naming *naming);
const Naming *naming_argument(const Naming *naming, ptrdiff_t position);
// The name in an instruction's naming, or null.
const char *naming_name(Value instruction);
// The variable that a value was named after; empty if none.
const char *naming_stem(Value value);

// A number that an instruction carries under a tag, or -1.
void number_attach(Value instruction, const char *tag, int64_t number);
int64_t number_of(Value instruction, const char *tag);

#endif
