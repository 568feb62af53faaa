// The heap under -gpu=managed. Its blocks have one copy, and get a region when the device first
// uses them.
#ifndef ACCORD_CHECKER_MANAGED_H
#define ACCORD_CHECKER_MANAGED_H

#include "checker/access.h"
#include "checker/blocks.h"

// A block that the program has freed.
typedef struct Freed {
  Block block;
  const AccordCheckSite *site;
} Freed;

// The region of the live block that holds this byte, or null. This needs sim's lock.
Region *accord_managed_region(const char *address);
// Whether this byte was in one of the blocks that were freed last.
bool accord_managed_find_freed(const char *address, Freed *freed);

// ---- These take sim's lock ----

// Reports a conflict with queued work, and says whether any such work uses the access's page.
bool accord_managed_check_host(const Access *access);
void accord_managed_free(const Block *block, const AccordCheckSite *site);

#endif
