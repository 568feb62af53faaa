// Runs of clang and flang on the user's own text.
#ifndef ACCORD_DRIVER_ORIGINAL_H
#define ACCORD_DRIVER_ORIGINAL_H

#include "driver/process.h"
#include "driver/unit.h"

// All the way to the unit's output. Clang lists the headers that it read in `graph`, if not null.
// Needs: a goal past preprocessing, and no graph for Fortran.
// Spoils: the unit's output, its make rule in C and C++, and its .mod files in Fortran.
Outcome original_compile(const Unit *unit, const char *graph);
// For -E and -M.
Outcome original_preprocess(const Unit *unit, bool may_have_directives);
// Only for the errors and warnings in a file that has these directives. Writes no file.
Outcome original_diagnose(const Unit *unit, Directive **directives);

#endif
