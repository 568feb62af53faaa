// The loops that a directive is associated with: what both lowerers do with them and say of them.
#ifndef ACCORD_FRONT_DIRECTIVES_ASSOCIATION_H
#define ACCORD_FRONT_DIRECTIVES_ASSOCIATION_H

#include "front/directives/directive.h"

// Makes a loop index private to a construct, unless one of its clauses already does.
void construct_privatize(Directive *construct, const char *index);
// Whether other statements may stand between the associated loops.
bool loop_is_forced(const Directive *loop);

void report_missing_loop(const Directive *loop);
void report_loose_nest(const Directive *loop, Location statement);
void report_second_loop_directive(const Directive *loop, Location second);

#endif
