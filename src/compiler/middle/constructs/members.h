// Puts other memory in the place of a variable, or of one member of a larger object.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_MEMBERS_H
#define ACCORD_MIDDLE_CONSTRUCTS_MEMBERS_H

#include "middle/constructs/reference.h"

// Makes the span use a private copy. The size is -1 if only the running program knows it. Routines
// that are given the whole object also find the copy, once they are inlined.
// Needs: that each use in the span computes its address there, as prepare_function leaves it.
// Spoils: the alignment that accesses to a member claimed.
void members_redirect(Span span, const Reference *reference, int64_t bytes, Value replacement);
// The same for `use_device`. A routine that is given the whole object finds the original.
void members_redirect_on_host(Span span, Value address, int64_t bytes, Value replacement);

#endif
