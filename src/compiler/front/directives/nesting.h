// The directives of one file, and the rules for how they nest. Shared by the two lowerers.
#ifndef ACCORD_FRONT_DIRECTIVES_NESTING_H
#define ACCORD_FRONT_DIRECTIVES_NESTING_H

#include "front/directives/directive.h"

typedef struct Nesting {
  Directive **directives; // lists, both
  Directive **open;       // the constructs around the current point, outermost first
  bool too_deep;          // LOWER_MAX_NESTING was passed: the lowerer stops
} Nesting;

// Numbers a directive and checks that it may stand here. A construct stays open until
// nesting_close.
// Needs: every construct that ends before this directive closed.
// Spoils: the clauses and values of the compute construct around a loop, which gain its sizes. So
// the markers that begin a construct can be written only once it has been read to its end.
void nesting_add(Nesting *nesting, Directive *directive);
// Closes the innermost construct.
void nesting_close(Nesting *nesting, unsigned end_line);
// The compute construct around the current point, or null.
Directive *nesting_compute(const Nesting *nesting);

// For a directive that needs executable statements around it, and has none.
void report_outside_procedure(const Directive *directive);

#endif
