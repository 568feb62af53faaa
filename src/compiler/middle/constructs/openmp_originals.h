// The originals of the variables that a C or C++ OpenMP region shares.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_OPENMP_ORIGINALS_H
#define ACCORD_MIDDLE_CONSTRUCTS_OPENMP_ORIGINALS_H

#include "middle/variables.h"

// The function itself, those that refer to it, and so on.
Value *openmp_makers_of(Value function);
// Makes the uses of a shared reference into uses of the global that it is bound to, if there is
// one.
void openmp_bind_to_global(Value address, const ShimVariable *record);
// Gives the shared arrays of variable length their types and sizes back, and binds references to
// globals. Does nothing unless the function is a parallel region.
// Needs: its variables, with the references exposed. The others are asked only for debug records.
// Spoils: the arguments that are bound to globals, which lose their uses.
void openmp_restore_arguments(Value function);

#endif
