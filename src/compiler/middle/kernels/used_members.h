// Which members of a captured object a region uses.
#ifndef ACCORD_MIDDLE_KERNELS_USED_MEMBERS_H
#define ACCORD_MIDDLE_KERNELS_USED_MEMBERS_H

#include "middle/constructs/region.h"

// A list of AccordRange constants, in order: the innermost members, with an array counting as one.
// Null unless the capture leads to a single object that has members.
Value *used_members(const Capture *capture, Value pointer);

#endif
