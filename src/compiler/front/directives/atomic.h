// The statements of an atomic construct: which part of them is `x`, and which is `expr` (2.12).
#ifndef ACCORD_FRONT_DIRECTIVES_ATOMIC_H
#define ACCORD_FRONT_DIRECTIVES_ATOMIC_H

#include "front/directives/token.h"

typedef struct Atomic {
  Span target; // x
  Span *early; // list, in order, of the expressions that may be evaluated first; empty in Fortran
} Atomic;

// `statements` is a list, each without its semicolon. False after reporting that they do not fit.
bool atomic_analyse(const Directive *directive, const Span *statements, Atomic *atomic);
// The text of `span` with `target` for each x, and `early` and its index for each early expression.
// Needs: an analysis that succeeded, and one of the statements that it was given.
// Spoils: nothing.
const char *atomic_rewrite(const Atomic *atomic, Span span, const char *target, const char *early);

#endif
