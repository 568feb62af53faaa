// Gathers what a finding needs from the shadows, the host's blocks, the clock and the launch.
#include "checker/state/incident.h"

#include "checker/state/blocks.h"

#include <string.h>
#include <sys/param.h>

AccordHistory accord_shadow_history(const Shadow *shadow) {
  if (!shadow)
    return (AccordHistory){0};
  AccordHistory history = {.address = shadow->address,
                           .host = shadow->host,
                           .bytes = shadow->bytes,
                           .is_private = shadow->kind == SHADOW_PRIVATE,
                           .is_managed = shadow->kind == SHADOW_MANAGED,
                           .declaration = accord_source_place(shadow->declaration),
                           .made = shadow->made,
                           .ended = shadow->ended,
                           .uploaded = shadow->uploaded,
                           .downloaded = shadow->downloaded,
                           .attached = shadow->attached};
  if (shadow->mapping)
    history.serial = shadow->mapping->serial;
  if (shadow->host)
    history.object = accord_blocks_describe(shadow->host);
  if (shadow->declaration)
    history.variable = shadow->declaration->name;
  if (history.is_managed) {
    history.object = accord_blocks_describe(shadow->address);
    history.variable = history.object.name;
  }
  return history;
}

Incident accord_incident_of(const Access *access) {
  Incident incident = {.access = *access,
                       .has_memory = access->shadow,
                       .memory = accord_shadow_history(access->shadow)};
  accord_shape_find(access, &incident.shape);
  if (accord_is_in_kernel) {
    incident.position = accord_clock_position();
    incident.call_count = MIN(accord_running.call_depth, MOST_CALLS);
    memcpy(incident.calls, accord_running.calls, sizeof incident.calls);
  }
  return incident;
}
