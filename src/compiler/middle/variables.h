// The user's variables: which addresses in the IR they are, with their names and types.
#ifndef ACCORD_MIDDLE_VARIABLES_H
#define ACCORD_MIDDLE_VARIABLES_H

#include "middle/types.h"

typedef struct Variable {
  const char *name;
  Metadata type; // of the object at the address; null if the debug info has none
  unsigned line;
  bool is_local;    // declared in a function, static or not
  bool is_this;     // the object that `this` points to
  bool is_declared; // a global in a declare directive
  // It is reached through an object, such as a lambda, so every construct copies it as it would
  // the object.
  bool is_member;
  bool is_enclosed; // no alloca, but as with one, only its own uses can make a pointer to it
  const char *file; // that `line` is in, or null
  Value bytes;      // of an array whose extents are in another function's variables, or null
} Variable;

void variables_start(void);
// Takes back the globals that commons_split has made.
void variables_join_commons(void);
// Records the locals of a function. Those of the function before are forgotten.
void variables_read(Value function);
// Builds a call that keeps a size alive and tells it to variables_read, until they are all erased.
void variable_state_bytes(Value address, Value bytes);
void variables_erase_stated_bytes(void);

// Null unless the value is the very address of a variable.
Variable *variable_at(Value address);
// The address of a local then stands for no variable.
void variable_forget(Value address);
Variable variable_from(const ShimVariable *found);
Variable *variable_add(Value address, Variable variable);
// The IR type that an alloca or a global holds, or null.
Type variable_storage_type(Value address);
// A number, or a C pointer.
bool variable_is_scalar(Value address);
// The descriptor's IR type if the address is that of a descriptor, else null.
Type variable_descriptor_type(Value address);
// Builds the size of an object in bytes. Null if it is unknown, as for an assumed-size array.
Value variable_build_bytes(Value address, Metadata type);

// Builds one extent of an array type. Null if it is unknown.
Value variable_build_extent(Metadata type, unsigned dimension);

#endif
