// Checks the host's accesses to the pages that are watched.
#include "checker/entries/host.h"

#include "checker/entries/descriptors.h"
#include "checker/output/session.h"
#include "checker/rules/device_addresses.h"
#include "checker/rules/values.h"
#include "checker/rules/waits.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"

static void visit_twin(Shadow *shadow, size_t offset, size_t bytes, void *whole) {
  Access access = *(Access *)whole;
  if (!shadow->host)
    return;
  access.shadow = shadow;
  access.offset = offset;
  access.address = shadow->host + offset;
  access.bytes = bytes;
  if (access_writes(&access))
    accord_values_write_on_host(&access);
  else
    accord_values_read_on_host(&access);
}

// A page stays watched after its last mapping ends, until an access finds it so.
static void check_host_address(Access *access, bool is_page_in_use) {
  if (accord_waits_check_host(NULL, access) && !access_writes(access))
    return;
  const char *page = watch_page_of(access->address);
  if (!accord_shadow_each_twin(access->address, access->bytes, visit_twin, access) &&
      !is_page_in_use && !accord_host_uses.count &&
      !accord_shadow_each_twin(page, WATCH_PAGE, NULL, NULL))
    accord_unwatch(page, WATCH_PAGE, WATCH_BOTH);
}

bool accord_host_check(Access *access) {
  uint8_t bit = access_writes(access) ? ACCORD_WATCH_WRITES : ACCORD_WATCH_READS;
  if (accord_is_failing || !accord_is_watched(access->address, access->bytes, bit))
    return true;
  bool is_safe = true, is_page_in_use = accord_waits_check_managed(access);
  accord_lock_share();
  if (accord_sim_holds(access->address))
    is_safe = accord_device_address_check(access);
  else
    check_host_address(access, is_page_in_use);
  accord_unlock_share();
  return is_safe;
}

void accord_check_host(AccordCheckSite *site, char *address, char *origin, char *holder,
                       int64_t bytes) {
  Access access = {.actor = {.site = site, .is_on_host = true},
                   .flags = site->flags,
                   .address = address,
                   .bytes = bytes,
                   .origin = origin,
                   .holder = holder,
                   .caller = __builtin_return_address(0)};
  if (bytes > 0 && !accord_host_check(&access))
    accord_session_stop();
}

void accord_check_host_array(AccordCheckSite *site, const void *descriptor) {
  Access access = {.actor = {.site = site, .is_on_host = true},
                   .flags = site->flags,
                   .caller = __builtin_return_address(0)};
  check_elements(access, descriptor, accord_host_check);
}
