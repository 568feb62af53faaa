// Gives each variable of a reduction clause a private part, and combines the parts at the end.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REDUCTION_CLAUSE_H
#define ACCORD_MIDDLE_CONSTRUCTS_REDUCTION_CLAUSE_H

#include "middle/constructs/privatee.h"

// Also notes the reduction in the construct, for the loops in it.
// Needs: a privatee that was described without an error.
// Spoils: the exit's block, which may be split.
void reduction_clause_apply(Privatizer *privatizer, Privatee privatee);
// A loop inside a reduction takes part in it without saying so.
// Needs: the loop's own clauses applied, and those of its parent.
void reduction_clauses_inherit(Privatizer *privatizer);

#endif
