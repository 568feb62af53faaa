// What has become of a mapping's host memory. It is what a mapping's `checker_state` points at: on
// sim as a part of its shadow, and on a GPU alone.
#ifndef ACCORD_CHECKER_STATE_FATE_H
#define ACCORD_CHECKER_STATE_FATE_H

#include "abi/check.h"
#include "runtime/data/present.h"

typedef struct Fate {
  const AccordCheckSite *freed_by; // null unless the mapping has outlived it
  bool is_reported;                // a directive has since met the mapping
} Fate;

// Null for a mapping that the checker does not follow.
static inline Fate *fate_of(const AccordMapping *mapping) {
  return mapping->checker_state;
}

// Whether the cause ties its mapping to a variable whose allocation the runtime follows. Such a
// mapping may outlive its host memory.
static inline bool cause_declares(const AccordCause *cause) {
  const AccordSite *site = cause->site;
  return site && (site->kind == ACCORD_SITE_DECLARE || site->kind == ACCORD_SITE_DECLARE_GLOBAL);
}

#endif
