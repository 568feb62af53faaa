// Puts a private copy in the place of a variable, or of one member of a larger object.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_MEMBERS_H
#define ACCORD_MIDDLE_CONSTRUCTS_MEMBERS_H

#include "middle/constructs/reference.h"

// The size is -1 if only the running program knows it. In code for the device, routines that are
// given the whole object also find the replacement, once they are inlined.
void members_redirect(Span span, const Reference *reference, int64_t bytes, Value replacement,
                      bool on_device);

#endif
