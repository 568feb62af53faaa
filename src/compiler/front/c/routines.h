// The functions that `routine(name)` and `bind(name)` mean in C and C++.
#ifndef ACCORD_FRONT_C_ROUTINES_H
#define ACCORD_FRONT_C_ROUTINES_H

#include "front/c/source.h"
#include "front/c/syntax.h"

typedef struct CRoutine {
  Directive *directive;
  const Token *token; // where it stands
} CRoutine;

// Marks their declarations as front/markers.h describes, and reports names that the file lacks.
// Needs: a list of all the file's `routine` directives, with their ids.
// Spoils: Directive.routine, which becomes null where annotations take its place.
void c_routines_mark(CSource *source, const CSyntax *syntax, CRoutine *routines);

#endif
