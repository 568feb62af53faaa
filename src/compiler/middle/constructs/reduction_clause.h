// Gives each variable of a reduction clause a private part, and combines the parts at the end.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REDUCTION_CLAUSE_H
#define ACCORD_MIDDLE_CONSTRUCTS_REDUCTION_CLAUSE_H

#include "middle/constructs/privatee.h"

void reduction_clause_apply(Scope *scope, Privatee privatee);
// A loop inside a reduction takes part in it without saying so.
void reduction_clauses_inherit(Scope *scope);

#endif
