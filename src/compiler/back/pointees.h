// Notes which variable a pointer of device code leads to, for passes that have only the IR.
#ifndef ACCORD_BACK_POINTEES_H
#define ACCORD_BACK_POINTEES_H

#include "middle/constructs/region.h"

// Two pointees with different names do not overlap, unless neither is written.
typedef struct Pointee {
  const char *name; // null if nothing is known
  Type type;        // of the variable, if the pointer is null or all of it is there; else null
  bool is_fortran;  // and its storage has no second layout
} Pointee;

// For a global of the host's module, and the constant address that holds its address on the device.
void pointee_note_slot(Value slot, Value global);
// For the load of a parameter. The argument is what the region passes for it.
void pointee_note_parameter(const Region *region, Value load, Value argument);
// For a load that gives memory which the user's code does not read in the launch, such as scratch.
void pointee_note_runtime_memory(Value load);
// Of the variable at an address in the host's code: a global or a capture. Null for any other.
const char *pointee_name(const Region *region, Value address);

// These need code that the optimiser has yet to see, since it drops the notes.
Pointee pointee_of(Value pointer);
bool pointee_is_runtime_memory(Value pointer);
// Whether the bytes lie in the variable, in no element of an array. A descriptor is a scalar.
bool pointee_has_scalar_at(Pointee pointee, int64_t offset, int64_t bytes);

#endif
