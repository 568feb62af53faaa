// A kernel as the targets see it: functions that take one block of parameters.
#ifndef ACCORD_BACK_ENTRY_H
#define ACCORD_BACK_ENTRY_H

#include "abi/kernel.h"
#include "middle/kernels/kernel.h"

typedef struct EntryPoint {
  const char *name;     // of its version for lanes
  const char *function; // the user's, which holds it
  Location location;
  Type parameters;
  int64_t shared_bytes;
  bool is_unrolled;
  const char *own_for_sim; // the version that sim runs, if the build gives it one of its own
  Value *images;           // list of its own AccordImage
  Value record;            // its AccordKernel
} EntryPoint;

// The parameters start with these, which hold the AccordHeader.
enum { HEADER_FIELDS = sizeof(AccordHeader) / sizeof(void *) };
_Static_assert(sizeof(AccordHeader) % sizeof(void *) == 0, "the header is whole fields");

// On a version for lanes that may be reshaped for speed, and has the notes for that.
#define MAY_TUNE_ATTRIBUTE "accord-may-tune"

// Ends symbols that must differ from those of every other object. It is the unit's.
extern const char *unit_tag;
// Sets it. object_start calls this.
void entries_start(void);

// A symbol that no other kernel of the program has, from which users can tell the kernel's place.
const char *entry_name(const char *function, Location where);
// The header, and then the fields in the list.
Type entry_parameters(Type *fields);
int64_t entry_field_offset(const EntryPoint *entry, unsigned field);
Value entry_field_address(const EntryPoint *entry, Value block, unsigned field);
Value entry_load_parameter(Type type, Value address);
// The field that an instruction of a version loads from its parameters, or -1.
int entry_field_loaded_by(const EntryPoint *entry, Value instruction);
// Whether the parameters are too large to be passed by value.
bool entry_has_far_parameters(const EntryPoint *entry);
// Declares a version, whose name is the entry point's with the suffix.
Value entry_add_function(const EntryPoint *entry, const char *suffix);
// Gives a version the processor and the options that its source was compiled for.
void entry_copy_attributes(Value to, Value from);
// Makes a version from a lowered copy of the kernel.
// Needs: a field for each of the copy's arguments, and one for its result.
// Spoils: the copy, which is deleted.
Value entry_wrap(const EntryPoint *entry, Value body, const char *suffix);

#endif
