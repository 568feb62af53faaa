// Checks a program on a device whose kernels test their own accesses against a table.
#ifndef ACCORD_CHECKER_ENTRIES_GPU_H
#define ACCORD_CHECKER_ENTRIES_GPU_H

#include "abi/check.h"
#include "runtime/events.h"

// Needs: an event of such a device.
void accord_gpu_hear(const AccordEvent *event);
// The host frees these bytes, which such devices may still have mapped.
// Needs: none of the checker's lock, since this takes the devices'.
void accord_gpu_note_free(char *start, size_t bytes, const AccordCheckSite *site);

#endif
