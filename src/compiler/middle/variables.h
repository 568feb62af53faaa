// The user's variables: which addresses in the IR they are, with their names and types.
//
// A global can be asked about at any time. A local, which is an instruction or an argument, is
// looked up in its own function, and only between variables_read and variables_drop of that
// function; to ask at another time fails an assertion. Several functions may be read at once.
//
// Locals are known by their addresses in the compiler's memory, which LLVM reuses. So meanwhile no
// pass of LLVM may run on the function, no code may leave it, and whoever lets LLVM delete an
// instruction must forget it. ir_erase is safe, since it frees nothing. After outlining, what is
// known of a variable is in its region's Capture.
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
  // Of an array whose extents are in another function's variables, or null. Such an array is
  // reached through a pointer that the function was given, and is never an alloca or a global.
  Value bytes;
} Variable;

// The tables are the unit's, and the pipeline starts them.
void variables_start(void);

// Records the locals of a function from its debug records, and names its allocas after them.
// Needs: a function with a body.
// Spoils: what was read or added for this function before, and for no other.
void variables_read(Value function);
// Ends the time in which the function's locals can be asked about.
// Needs: that they were read.
// Spoils: nothing else; each Variable lives on.
void variables_drop(Value function);
bool variables_are_read(Value function);
// Forgets the locals that LLVM has just deleted.
// Needs: that no instruction was made since.
// Spoils: nothing.
void variables_forget_deleted(Value function);
// Builds a call that keeps a size alive and tells it to variables_read, until they are all erased.
void variable_state_bytes(Value address, Value bytes);
void variables_erase_stated_bytes(void);

// ---- These need the variables of a local's function ----

// Null unless the value is the very address of a variable. An erased instruction is none.
Variable *variable_at(Value address);
Variable *variable_add(Value address, Variable variable);
// The address then stands for no variable. A global is read anew if it is asked about again.
void variable_forget(Value address);
// A number, or a C pointer.
bool variable_is_scalar(Value address);
// The descriptor's IR type if the address is that of a descriptor, else null.
Type variable_descriptor_type(Value address);
// Builds the size of an object in bytes. Null if it is unknown, as for an assumed-size array. The
// address may be null. An alloca or a global tells its size itself, and so at any time.
Value variable_build_bytes(Value address, Metadata type);
// Builds one extent of an array type, from the variables of the builder's function. Null if it is
// unknown.
Value variable_build_extent(Metadata type, unsigned dimension);

// ---- At any time ----

Variable variable_from(const ShimVariable *found);
// The records that declare a variable of the function at an address, as a list.
ShimVariable *variables_declared_in(Value function);
// The IR type that an alloca of constant size or a global holds, or null.
Type variable_storage_type(Value address);

#endif
