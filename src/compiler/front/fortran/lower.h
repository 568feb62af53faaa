// Lowers Fortran: follows the program units of a file, and places `routine` and `declare`.
#ifndef ACCORD_FRONT_FORTRAN_LOWER_H
#define ACCORD_FRONT_FORTRAN_LOWER_H

#include "front/directives/directive.h"
#include "front/fortran/source.h"

// Puts markers before and after the statements of a list, and returns a list of the directives.
// Needs: plain Fortran, with no lines generated around any statement yet.
// Spoils: the labels that it moves, and the text of labelled loops, `do concurrent` and atomic
// statements. Their squeezed text stays as it was read.
Directive **fortran_lower(Statement *statements, const FortranOptions *options);

#endif
