// The functions that device code can reach.
#ifndef ACCORD_MIDDLE_DEVICE_ROUTINES_H
#define ACCORD_MIDDLE_DEVICE_ROUTINES_H

#include "middle/constructs/region.h"

// Those that other files may call on the device, and all that can be reached from them, from a
// region, from a CUDA kernel or from a procedure with loop directives; as a list.
// Needs: the regions outlined, and nothing inlined yet.
Value *device_routines(Region **regions);

#endif
