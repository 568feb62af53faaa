// Starting and stopping devices, and what the runtime does at fork and at exit.
#ifndef ACCORD_RUNTIME_LIFETIME_H
#define ACCORD_RUNTIME_LIFETIME_H

#include "runtime/device.h"

#include <stdatomic.h>

// The device in this slot, which is made if the slot is empty.
AccordDevice *accord_lifetime_device(AccordDevice *_Atomic *slot,
                                     const AccordOperations *operations, int index);

// Takes the lock, and starts the device if need be.
void accord_device_acquire(AccordDevice *device);
void accord_device_lock(AccordDevice *device);
void accord_device_unlock(AccordDevice *device);

// For assertions: whether this thread holds the device's lock, or the device needs none. It costs
// about one call, and stays right in the child of a fork and in the exit handlers after a failure.
// Only this thread ever stores its own name there, so the read needs no ordering.
static inline bool accord_device_is_locked(const AccordDevice *device) {
  return device->operations->shares_memory ||
         atomic_load_explicit(&device->lock->holder, memory_order_relaxed) == pthread_self();
}

// Starts the device, and makes it current for this thread and for the libraries it calls.
void accord_device_select(AccordDevice *device, const AccordCause *cause);
// Waits for the device, and drops its data.
void accord_device_stop(AccordDevice *device, const AccordCause *cause);

// Whether the program has reached exit, or is the child of a fork, and so leaves devices alone.
bool accord_lifetime_is_over(void);

#endif
