// The arguments of clauses.
#ifndef ACCORD_FRONT_DIRECTIVES_CLAUSE_H
#define ACCORD_FRONT_DIRECTIVES_CLAUSE_H

#include "front/directives/constant.h"

// Appends a clause that applies to every device. The pointer lasts until the next is appended.
Clause *clause_add(Directive *directive, ClauseKind kind);
// Appends a value to the directive's last clause.
void clause_add_value(Directive *directive, Expression value);
// Parses what stands between the parentheses of the directive's last clause.
void clause_parse_argument(Directive *directive, Span argument, const Names *names);

enum { DEVICES_WILDCARD = 1 << 8, DEVICES_DEFAULT = 1 << 9 };
// The ACCORD_ON_* bits for the list of a device_type clause, and those above for `*` and `default`.
unsigned clause_parse_devices(const Directive *directive, Span list);

#endif
