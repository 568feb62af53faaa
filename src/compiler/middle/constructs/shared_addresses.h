// Undoes the sharing of one computed address by code on both sides of a marker.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_SHARED_ADDRESSES_H
#define ACCORD_MIDDLE_CONSTRUCTS_SHARED_ADDRESSES_H

#include "middle/constructs/nesting.h"

// Afterwards each construct computes the addresses that it uses from the variables themselves.
// Needs: the function's variables, with its temporaries in SSA form; the blocks of the nesting.
// Spoils: associate names whose address was shared, which are no variables any more.
void shared_addresses_undo(Value function, const Nesting *nesting);

#endif
