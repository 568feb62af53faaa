// Default initialisation of Fortran's derived types, without flang's runtime.
#ifndef ACCORD_MIDDLE_DERIVED_H
#define ACCORD_MIDDLE_DERIVED_H

#include "middle/unit.h"

// Copies the defaults in place of each call that initialises a scalar with no descriptors in it.
void derived_initialize_inline(Value function);

#endif
