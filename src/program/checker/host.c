// Checks the host's accesses to the pages that are watched.
#include "checker/host.h"

#include "checker/managed.h"
#include "checker/pointers.h"
#include "checker/queues.h"
#include "checker/session.h"
#include "checker/values.h"
#include "runtime/data/section.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"

enum { PAGE = 1 << ACCORD_WATCH_PAGE_BITS };

static bool check_device_address(Access *access) {
  Region *region = access->region = accord_region_near(access->address, 1);
  if (!region || !accord_access_is_news(access, ACCORD_FINDING_DEVICE_POINTER_ON_HOST))
    return !region || region->kind != REGION_DELETED;
  access->offset = access->address - region->address;
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_DEVICE_POINTER_ON_HOST,
                                                " through a device address");
  accord_note_history(&finding, region);
  accord_note_cause(&finding, &region->ended, "its device copy was deleted here");
  if (access->is_release)
    accord_finding_help(&finding, "give device memory back with %s",
                        region->mapping ? "`exit data`" : "`acc_free`");
  else if (region->mapping)
    accord_finding_help(&finding,
                        "do this in a compute construct with `deviceptr`, or use the host's `%s` "
                        "and `%s update`",
                        accord_cause_name(&region->made), accord_access_sentinel(access));
  else
    accord_finding_help(&finding, "do this in a compute construct with `deviceptr`, or use `%s`",
                        access_writes(access) ? "acc_memcpy_to_device" : "acc_memcpy_from_device");
  accord_session_report(&finding);
  return region->kind != REGION_DELETED;
}

static void visit_twin(Region *region, size_t offset, size_t bytes, void *whole) {
  Access access = *(Access *)whole;
  if (!region->host)
    return;
  access.region = region;
  access.offset = offset;
  access.address = region->host + offset;
  access.bytes = bytes;
  if (access_writes(&access))
    accord_values_write_on_host(&access);
  else
    accord_values_read_on_host(&access);
}

static void check_host_address(Access *access, bool is_page_in_use) {
  if (accord_queues_check_host(NULL, access) && !access_writes(access))
    return;
  const char *page = access->address - (uintptr_t)access->address % PAGE;
  if (!accord_region_each_twin(access->address, access->bytes, visit_twin, access) &&
      !is_page_in_use && !accord_queues_use_any_host() &&
      !accord_region_each_twin(page, PAGE, NULL, NULL))
    accord_unwatch(page, PAGE, ACCORD_WATCH_READS | ACCORD_WATCH_WRITES);
}

bool accord_host_check(Access *access) {
  uint8_t bit = access_writes(access) ? ACCORD_WATCH_WRITES : ACCORD_WATCH_READS;
  if (accord_is_failing || !accord_is_watched(access->address, access->bytes, bit))
    return true;
  bool is_safe = true, is_page_in_use = accord_managed_check_host(access);
  accord_lock_share();
  if (accord_sim_holds(access->address))
    is_safe = check_device_address(access);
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

void accord_check_elements(Access access, const void *descriptor, bool (*check)(Access *access)) {
  const AccordDescriptor *array = descriptor;
  if (!array || !array->base)
    return;
  AccordSection section;
  accord_section_describe(&section, array);
  for (size_t plane = 0, count = accord_section_plane_count(&section); plane < count; plane++) {
    AccordRows rows = accord_section_plane(&section, plane);
    for (size_t row = 0; row < rows.count && rows.bytes; row++) {
      access.address = rows.start + row * rows.pitch;
      access.bytes = rows.bytes;
      if (!check(&access))
        accord_session_stop();
    }
  }
}

void accord_check_host_array(AccordCheckSite *site, const void *descriptor) {
  Access access = {.actor = {.site = site, .is_on_host = true},
                   .flags = site->flags,
                   .caller = __builtin_return_address(0)};
  accord_check_elements(access, descriptor, accord_host_check);
}
