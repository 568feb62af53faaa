// Gives the variables in private, firstprivate and reduction clauses their own storage.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_PRIVATIZE_H
#define ACCORD_MIDDLE_CONSTRUCTS_PRIVATIZE_H

#include "middle/constructs/construct.h"

// For a compute or loop construct. A loop's markers become intrinsics.
// Needs: the function's variables; the constructs around it done, and those in it not; for a
// compute construct, host_calls_lower.
// Spoils: the markers of its private operands; all of a loop's, and so its span.
void privatize_construct(Construct *construct);
// Erases what a `seq` loop leaves in an index that nothing reads.
// Needs: private copies in all constructs of the function, since those take reads away.
// Spoils: `index_results`.
void privatize_drop_unread_indices(Construct *loop);

#endif
