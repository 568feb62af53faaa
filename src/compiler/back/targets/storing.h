// Puts into an object what inlining across files needs; see back/stored_units.h.
#ifndef ACCORD_BACK_TARGETS_STORING_H
#define ACCORD_BACK_TARGETS_STORING_H

#include "back/device_code.h"
#include "back/stored_units.h"

// Null if the code shares no routines with other files, or must stay as it is.
// Needs: the GPU's module current, as ptx_optimize takes it.
// Spoils: nothing. It gives the kernels attributes.
const StoredUnit *storing_take_unit(const DeviceCode *code);
// The entry points of the current module's kernels, which have no records.
// Needs: a module with the kernels of one stored unit.
EntryPoint *storing_read_entries(void);
// Needs: the host's module current.
void storing_add_to_object(const StoredUnit *unit);

#endif
