// Starting and stopping devices, and what the runtime does at fork and at exit.
#ifndef ACCORD_RUNTIME_LIFETIME_H
#define ACCORD_RUNTIME_LIFETIME_H

#include "runtime/device.h"

// Takes the lock, and starts the device if need be. Listeners hear of a start under the lock.
void accord_device_acquire(AccordDevice *device);
// Starts the device, and makes it current for this thread and for the libraries it calls.
void accord_device_select(AccordDevice *device, const AccordCause *cause);
// Waits for the device, and drops its data. It does nothing once the program is failing.
// Spoils: its mappings, blocks, queues and loaded code. A changed epoch tells of that after a new
// start.
void accord_device_stop(AccordDevice *device, const AccordCause *cause);

// Whether the program has reached exit, or is the child of a fork, and so leaves devices alone.
bool accord_lifetime_is_over(void);

#endif
