// Finds the kernels and all that they call, and reports what device code cannot do.
#ifndef ACCORD_BACK_GATHER_H
#define ACCORD_BACK_GATHER_H

#include "back/device_code.h"

// The result has no module yet.
// Needs: every kernel and routine lowered.
// Spoils: nothing. It adds to the kernels' flags, and to globals_used.
DeviceCode device_code_gather(EntryPoint *entries);

#endif
