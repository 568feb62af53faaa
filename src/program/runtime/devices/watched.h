// What a watcher may know of a device that `can_be_watched`: the kernel that it is running, and its
// address space. All such devices share one space and one lock.
#ifndef ACCORD_RUNTIME_DEVICES_WATCHED_H
#define ACCORD_RUNTIME_DEVICES_WATCHED_H

#include "runtime/device.h"

// The launch whose lanes this thread is running, or null.
const AccordLaunch *accord_sim_launch(void);

// Whether the address is in that space, mapped or not.
static inline bool accord_sim_holds(const void *address) {
  return (uintptr_t)address - accord_sim_start < accord_sim_size;
}

// Whether the address is in a stack, or in the gap below one. Parameters and shared memory are too.
bool accord_sim_is_private(const void *address);
// Whether the address is in a read-only part of the program, which device code may read.
// Needs: the lock.
bool accord_sim_is_constant(const void *address);

#endif
