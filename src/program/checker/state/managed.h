// The heap under -gpu=managed. Its blocks have one copy, and get a shadow when the device first
// uses them.
#ifndef ACCORD_CHECKER_STATE_MANAGED_H
#define ACCORD_CHECKER_STATE_MANAGED_H

#include "checker/state/blocks.h"
#include "checker/state/shadow.h"
#include "runtime/device.h"

// A block that the program has freed.
typedef struct Freed {
  Block block;
  const AccordCheckSite *site;
} Freed;

// A device whose lock guards the managed shadows, as all of sim's do; null until there is one.
extern __attribute__((visibility("hidden"))) AccordDevice *_Atomic accord_managed_device;

// The shadow of the live block that holds this byte, or null.
// Needs: sim's lock.
// Spoils: the shadows of blocks that were there before.
Shadow *accord_managed_shadow(const char *address);
void accord_managed_note_freed(const Freed *freed);
// Whether this byte was in one of the blocks that were freed last.
bool accord_managed_find_freed(const char *address, Freed *freed);

#endif
