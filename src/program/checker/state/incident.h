// An incident is an access that a finding is about, with all that is known of it, as plain data.
// The words for an access take one of these and look at no record, so they serve any device.
#ifndef ACCORD_CHECKER_STATE_INCIDENT_H
#define ACCORD_CHECKER_STATE_INCIDENT_H

#include "checker/state/clock.h"
#include "checker/state/launch.h"
#include "checker/state/shape.h"
#include "runtime/explanations/history.h"

typedef struct Incident {
  Access access;
  bool has_memory;
  AccordHistory memory; // that it touches, or has missed
  Shape shape;
  Position position;
  uint32_t call_count; // of routines that were not inlined
  const AccordCheckSite *calls[MOST_CALLS];
} Incident;

// These gather from the checker's records, for the host and for sim.
// Needs: the lock under which the shadow was found.
// Spoils: nothing.
Incident accord_incident_of(const Access *access);
// Empty for a null shadow.
AccordHistory accord_shadow_history(const Shadow *shadow);

#endif
