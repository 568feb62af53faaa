// The procedures that `routine` directives mean, in this file and in those that use its modules.
#ifndef ACCORD_FRONT_FORTRAN_ROUTINES_H
#define ACCORD_FRONT_FORTRAN_ROUTINES_H

#include "front/directives/nesting.h"
#include "front/fortran/names.h"

typedef struct FortranRoutine {
  Directive *directive;
  FortranScope *scope; // in which its names are meant
  bool is_own;         // it marks that very procedure
} FortranRoutine;

// Notes where each is defined, and leaves the levels above `seq` in the files of their modules.
// Needs: every scope of the file added to the names.
// Spoils: the name of a routine that has a binding label, which takes its place.
void fortran_routines_settle(FortranNames *names, FortranRoutine *routines);
// Adds an implicit directive for each level that the modules in use have left in their files.
// `scopes` are all of this file's.
void fortran_routines_import(const FortranOptions *options, FortranScope **scopes,
                             Nesting *nesting);

#endif
