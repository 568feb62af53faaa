// Data that `declare` keeps on every device: globals, and allocatables that follow their
// allocation.
#ifndef ACCORD_RUNTIME_DATA_DECLARE_H
#define ACCORD_RUNTIME_DATA_DECLARE_H

#include "runtime/constructs/construct.h"
#include "runtime/registry.h"

// Keeps the operands of a global `declare`, without starting a device.
void accord_declare_record(const AccordConstruct *construct);
// Forgets the declarations of a library that is being unloaded, once each device has undone them.
void accord_declare_forget(AccordExtent library);

// ---- With the device's lock held ----

// Maps new declarations, and what has been allocated since the last call.
void accord_declare_refresh(AccordDevice *device);
// Takes over the allocatables that a procedure's `declare` creates, until it ends.
void accord_declare_follow_locals(AccordConstruct *construct);
void accord_declare_drop_locals(const AccordConstruct *construct);
void accord_declare_undo(AccordDevice *device, AccordExtent library);
// For a device that is dropping all of its mappings.
void accord_declare_reset(AccordDevice *device);

#endif
