// Finds a Fortran name through host and use association, in this file and in module files.
#ifndef ACCORD_FRONT_FORTRAN_NAMES_H
#define ACCORD_FRONT_FORTRAN_NAMES_H

#include "front/fortran/scope.h"

typedef struct FortranNames {
  const FortranOptions *options;
  struct {
    const char *key;     // as its file is called
    FortranScope *value; // null if there is no such file
  } *modules;
  Entity *exported;          // a map from `module name` to what has been found
  FortranScope **procedures; // list of those that this file defines
} FortranNames;

// Takes note of a scope that this file has just opened.
void fortran_names_add(FortranNames *names, FortranScope *scope);
// All zero if the name is not known.
Entity fortran_names_find(FortranNames *names, FortranScope *scope, const char *name);
// The line on which this file defines the procedure that the name means, or 0.
// Needs: every scope of the file added.
// Spoils: nothing.
unsigned fortran_names_definition(FortranNames *names, FortranScope *scope, const char *name);
// Whether an assignment before the first executable statement defines a statement function.
bool fortran_names_is_statement_function(FortranNames *names, FortranScope *scope,
                                         const char *assignment);

#endif
