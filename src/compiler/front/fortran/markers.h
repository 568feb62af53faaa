// The Fortran text of the markers that front/markers.h describes, appended to lists.
#ifndef ACCORD_FRONT_FORTRAN_MARKERS_H
#define ACCORD_FRONT_FORTRAN_MARKERS_H

#include "front/fortran/scope.h"

// open, the values, the operands and begin. Also declares the markers in the enclosing procedure.
// Needs: a directive that has its id, and all the operands and values that inner loops add to it.
// Spoils: the procedure's list of declarations; Operand.optional, which it sets.
void fortran_markers_begin(Line **lines, const Directive *directive, FortranScope *scope);
void fortran_markers_body(Line **lines, const Directive *loop);
void fortran_markers_end(Line **lines, const Directive *directive);
// The subroutine that stands for a declare directive of a module.
void fortran_markers_declare(Line **lines, const Directive *directive, FortranScope *module);
// Rewrites the list of statements of an atomic construct, or reports that they do not fit.
void fortran_markers_atomic(Statement **statements, const Directive *directive,
                            FortranScope *scope);

#endif
