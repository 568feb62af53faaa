// The executable part of a Fortran procedure: pairs the ends of its own constructs and of OpenACC's
// with their starts, associates directives with loops, and puts markers around them.
#ifndef ACCORD_FRONT_FORTRAN_BODY_H
#define ACCORD_FRONT_FORTRAN_BODY_H

#include "front/directives/nesting.h"
#include "front/directives/parse.h"
#include "front/fortran/scope.h"

typedef struct Open Open;

typedef struct Body {
  Nesting nesting;
  FortranScope *scope;
  Open *open; // list of the constructs around the current statement, outermost first
  // The directive that waits for its loop or its assignments, and what it has so far.
  Parsed waiting;
  Statement *waiting_at;
  Statement **assignments;
  Directive **closed; // list of the constructs whose optional `end` directive may come next
  Directive *excused; // was reported already, so its `end` directive is not
} Body;

// Takes a directive that is neither `routine` nor `declare`.
// Needs: body->scope, in which executable statements may stand. The statement must stay where it is
// until body_finish, since markers are put before it when its construct ends.
// Spoils: the lines before it.
void body_directive(Body *body, Statement *statement, Parsed parsed);
// Takes an executable statement.
// Needs: the same of its address.
// Spoils: the lines around it and around the constructs that it ends; its label and text.
void body_statement(Body *body, Statement *statement, Classified classified);
// Reports what is still open where a procedure's executable part ends, and closes it.
void body_finish(Body *body);

#endif
