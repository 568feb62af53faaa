// Gives the variables in private, firstprivate and reduction clauses their own storage.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PRIVATIZE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PRIVATIZE_H

#include "middle/constructs/construct.h"

// For a compute or loop construct whose parents are done. A loop's markers become intrinsics.
void privatize_construct(Construct *construct);
// Runs once all constructs of the function have their private copies.
void privatize_drop_unread_indices(Construct *loop);
// Whether a data clause that is visible from the construct names the variable.
bool variable_is_mapped(Value address, const Construct *construct);

#endif
