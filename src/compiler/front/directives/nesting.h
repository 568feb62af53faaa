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
void nesting_add(Nesting *nesting, Directive *directive);
// Closes the innermost construct.
void nesting_close(Nesting *nesting, unsigned end_line);
// The compute construct around the current point, or null.
Directive *nesting_compute(const Nesting *nesting);

// Makes a loop index private to a construct, unless one of its clauses already does.
void construct_privatize(Directive *construct, const char *index);
// Whether the values and operands of the directive are evaluated only if values[*condition] holds.
bool directive_is_conditional(const Directive *directive, unsigned *condition);
bool value_is_condition(const Directive *directive, unsigned value);
// Whether other statements may stand between the associated loops.
bool loop_is_forced(const Directive *loop);

// Faults that both lowerers find.
void report_missing_loop(const Directive *loop);
void report_loose_nest(const Directive *loop, Location statement);
void report_second_loop_directive(const Directive *loop, Location second);
void report_outside_procedure(const Directive *directive);

#endif
