// The pages for which host code calls the checker. `bits` are ACCORD_WATCH_READS and _WRITES.
#ifndef ACCORD_CHECKER_STATE_WATCH_H
#define ACCORD_CHECKER_STATE_WATCH_H

#include "abi/check.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  WATCH_PAGE = 1 << ACCORD_WATCH_PAGE_BITS,
  WATCH_BOTH = ACCORD_WATCH_READS | ACCORD_WATCH_WRITES,
};

static inline const char *watch_page_of(const char *address) {
  return address - (uintptr_t)address % WATCH_PAGE;
}

// Watches the pages that hold any of these bytes.
void accord_watch(const void *start, size_t bytes, uint8_t bits);
// The opposite, for the pages that lie wholly within them.
void accord_unwatch(const void *start, size_t bytes, uint8_t bits);
bool accord_is_watched(const void *start, size_t bytes, uint8_t bits);

#endif
