// Whether device code may change a descriptor that the runtime has attached.
#ifndef ACCORD_MIDDLE_DESCRIPTOR_WRITES_H
#define ACCORD_MIDDLE_DESCRIPTOR_WRITES_H

#include "middle/constructs/region.h"

// Needs: all of the unit's regions outlined, and none compiled yet.
// Spoils: nothing.
bool device_code_may_set_descriptors(Region **regions);

#endif
