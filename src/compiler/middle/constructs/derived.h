// Fortran's derived types where flang would call its runtime, which device code lacks.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_DERIVED_H
#define ACCORD_MIDDLE_CONSTRUCTS_DERIVED_H

#include "middle/unit.h"

#define TAG_PLAIN_TYPE "accord.plain_type"   // an assignment of a derived type that copies bytes
#define TAG_OWNING_TYPE "accord.owning_type" // one that must do more

// Copies the defaults in place of each call that initialises a scalar with no descriptors in it,
// and tags the assignments whose type is known.
// Needs: the temporary descriptors still in memory, as flang left them.
// Spoils: those calls, and their blocks.
void derived_prepare(Value function);

#endif
