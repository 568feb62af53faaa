// Data that `declare` keeps on every device: globals, and allocatables that follow their
// allocation.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_DECLARE_H
#define ACCORD_RUNTIME_CONSTRUCTS_DECLARE_H

#include "runtime/constructs/construct.h"
#include "runtime/registry.h"

// Keeps the operands of a global `declare`, without starting a device.
void accord_declare_record(const AccordConstruct *construct);
// Forgets the declarations of a library that is being unloaded, once each device has undone them.
void accord_declare_forget(AccordExtent library);

// ---- With the device's lock held ----

// Maps new declarations, and what has been allocated since the last call.
// Needs: a started device with memory of its own.
// Spoils: the mappings of declared allocatables that have changed. It may wait for all queues.
void accord_declare_refresh(AccordDevice *device);
// Takes over the allocatables that a procedure's `declare` creates, until it ends.
// Needs: a construct whose clauses are still to be entered; they then pass over these items.
void accord_declare_follow_locals(AccordConstruct *construct);
void accord_declare_drop_locals(const AccordConstruct *construct);
// Lets go of what a library has declared, before accord_declare_forget.
void accord_declare_undo(AccordDevice *device, AccordExtent library);
// For a device that is dropping all of its mappings. Its next start maps the declarations anew.
void accord_declare_reset(AccordDevice *device);

#endif
