// The executable part of a Fortran procedure: pairs the ends of its own constructs and of OpenACC's
// with their starts, associates directives with loops, and puts markers around them.
#ifndef ACCORD_FRONT_FORTRAN_NEST_H
#define ACCORD_FRONT_FORTRAN_NEST_H

#include "front/fortran_scope.h"
#include "front/parse.h"
#include "front/unit.h"

typedef struct Open Open;

typedef struct Nest {
  Unit unit;
  Scope *scope;
  Open *open; // list of the constructs around the current statement, outermost first
  // The directive that waits for its loop or its assignments, and what it has so far.
  Parsed waiting;
  Statement *waiting_at;
  Statement **assignments;
  Directive **closed; // list of the constructs whose optional `end` directive may come next
  Directive *excused; // was reported already, so its `end` directive is not
} Nest;

// Takes a directive that is neither `routine` nor `declare`.
void nest_directive(Nest *nest, Statement *statement, Parsed parsed);
// Takes a statement of any form.
void nest_statement(Nest *nest, Statement *statement, Classified classified);
// Reports what is still open where a procedure's executable part ends.
void nest_finish(Nest *nest);

#endif
