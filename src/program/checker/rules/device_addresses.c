// Finds the memory that a device address on the host points into, and words the cure.
#include "checker/rules/device_addresses.h"

#include "checker/output/session.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"

static void add_help(AccordFinding *finding, const Incident *incident) {
  const Access *access = &incident->access;
  bool is_mapped = incident->memory.serial;
  if (access->is_release)
    accord_finding_help(finding, "give device memory back with %s",
                        is_mapped ? "`exit data`" : "`acc_free`");
  else if (is_mapped)
    accord_finding_help(finding,
                        "do this in a compute construct with `deviceptr`, or use the host's `%s` "
                        "and `%s update`",
                        accord_cause_name(&incident->memory.made),
                        accord_incident_sentinel(incident));
  else
    accord_finding_help(finding, "do this in a compute construct with `deviceptr`, or use `%s`",
                        access_writes(access) ? "acc_memcpy_to_device" : "acc_memcpy_from_device");
}

static void report(const Access *access) {
  Incident incident = accord_incident_of(access);
  AccordFinding finding = accord_incident_finding(&incident, ACCORD_FINDING_DEVICE_POINTER_ON_HOST,
                                                  " through a device address");
  accord_note_history(&finding, &incident.memory);
  accord_note_deletion(&finding, &incident.memory);
  add_help(&finding, &incident);
  accord_session_report(&finding);
}

bool accord_device_address_check(Access *access) {
  const Shadow *shadow = access->shadow = accord_shadow_near(access->address, 1);
  if (!shadow)
    return true;
  access->offset = access->address - shadow->address;
  if (accord_access_is_news(access, ACCORD_FINDING_DEVICE_POINTER_ON_HOST))
    report(access);
  return shadow->kind != SHADOW_DELETED;
}
