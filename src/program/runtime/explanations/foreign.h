// A pointer that is foreign to the device that followed it, as plain data, and the words for it.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_FOREIGN_H
#define ACCORD_RUNTIME_EXPLANATIONS_FOREIGN_H

#include "runtime/explanations/history.h"

typedef enum AccordForeignValue {
  ACCORD_FOREIGN_HOST, // an address of the host's
  ACCORD_FOREIGN_NULL,
  ACCORD_FOREIGN_UNSET, // its parent was created on the device, not copied
} AccordForeignValue;

// Where the device found the pointer.
typedef enum AccordForeignSource {
  ACCORD_FOREIGN_IN_KERNEL,  // a parameter, or memory that no mapping holds
  ACCORD_FOREIGN_IN_CALL,    // an argument of a library or of a routine
  ACCORD_FOREIGN_IN_MAPPING, // a member of `parent`
  ACCORD_FOREIGN_IN_MANAGED_MEMORY,
} AccordForeignSource;

typedef struct AccordForeignPointer {
  const char *path; // as the compiler spells it: `this->rows[...].data`
  AccordForeignValue value;
  AccordForeignSource source;
  AccordCause user; // the construct or call
  bool is_fortran;
  bool is_to_one_object; // and not to an array
  bool is_only_read;     // its target is, as far as is known
  bool is_null_on_host;  // of a member: the host's own copy is null too
  AccordHistory parent;
  // What the host's pointer leads to: a mapping, whose serial is 0 if there is none, and an object.
  AccordHistory target;
  AccordHostObject object;
} AccordForeignPointer;

// The path as the user knows it, which ends at a container of the C++ library.
AccordPhrase accord_foreign_name(const char *path);
// How the headline ends: ` through a host address`.
const char *accord_foreign_way(AccordForeignValue value);
// Adds how the value came to the device, and the cure.
// Needs: a parent with a mapping, if that is the source.
void accord_explain_foreign(AccordFinding *finding, const AccordForeignPointer *pointer);

#endif
