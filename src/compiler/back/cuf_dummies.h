// Decides how each argument of a CUDA Fortran kernel travels to the device.
#ifndef ACCORD_BACK_CUF_DUMMIES_H
#define ACCORD_BACK_CUF_DUMMIES_H

#include "back/entry.h"

typedef enum Passing {
  PASS_NUMBER,
  PASS_ADDRESS,
  PASS_COPY,       // of what the argument points to
  PASS_DESCRIPTOR, // a copy with the device's address in it
} Passing;

typedef struct Dummy {
  const char *name;
  Passing passing;
  Type type;
  bool has_flag; // the next field says whether it is present
  unsigned field;
} Dummy;

// Gives a list with one for each argument of the function that holds the mark, and sets the type
// of the entry point's parameters.
// Needs: the function as flang made it, with its variables in memory.
// Spoils: the mark, which is erased.
Dummy *cuf_dummies_describe(Value mark, EntryPoint *entry);
// Whether its field holds what the argument points to.
bool dummy_is_copied(const Dummy *dummy);
// Whether its field starts with an address, which must be translated.
bool dummy_has_address(const Dummy *dummy);

#endif
