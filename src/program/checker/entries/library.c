// Checks the accesses that libraries declare, and the buffers of MPI.
#include "runtime/include/accord_check.h"

#include "checker/entries/host.h"
#include "checker/output/session.h"
#include "checker/rules/pointers.h"
#include "checker/rules/values.h"
#include "checker/rules/waits.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"
#include "runtime/choice.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/queue.h"

#include <assert.h>
#include <sys/param.h>

static bool check_on_device(Access *access, Timeline *timeline) {
  assert(accord_lock_holds_all());
  if (!accord_pointers_locate(access))
    return false;
  Shadow *shadow = access->shadow;
  if (!shadow)
    return true;
  if (accord_uses_concern(&shadow->uses, timeline))
    accord_waits_use_device(timeline, access);
  if (access_writes(access)) {
    accord_values_write_on_device(access, accord_shadow_writer(shadow, &access->actor));
    accord_shadow_watch(shadow);
  } else {
    accord_values_read_on_device(access);
  }
  return true;
}

static bool check_row(Access *access, Timeline *timeline) {
  if (access->actor.is_on_host)
    return accord_host_check(access);
  return check_on_device(access, timeline);
}

static bool check_rows(const AccordLibraryAccess *operand, Access access, Timeline *timeline) {
  for (size_t row = 0; row < MAX(operand->rows, 1); row++) {
    access.address = (char *)operand->address + row * operand->pitch;
    if (!check_row(&access, timeline))
      return false;
  }
  return true;
}

static bool check_operand(const AccordLibraryAccess *operand, bool is_on_host, Timeline *timeline) {
  Access access = {.actor = {.cause.caller = operand->caller,
                             .routine = operand->routine,
                             .operand = operand->operand,
                             .is_on_host = is_on_host},
                   .bytes = operand->bytes};
  if (!is_on_host)
    access.origin = operand->address;
  if (operand->mode & ACCORD_LIBRARY_READS && !check_rows(operand, access, timeline))
    return false;
  access.flags = ACCORD_CHECK_WRITES;
  return !(operand->mode & ACCORD_LIBRARY_WRITES) || check_rows(operand, access, timeline);
}

int accord_check_library(const AccordLibraryAccess *access) {
  AccordDevice *device = accord_device_usable();
  if (!device || !device->operations->can_be_watched || !access->bytes)
    return true;
  if (access->side == ACCORD_LIBRARY_HOST ||
      (access->side == ACCORD_LIBRARY_EITHER && !accord_sim_holds(access->address)))
    return check_operand(access, true, NULL);
  accord_device_acquire(device);
  AccordQueue *queue = accord_queue_get(device, accord_queue_number(access->async, NULL));
  accord_lock_all();
  bool is_safe = check_operand(access, false, accord_timeline_of(queue));
  accord_unlock_all();
  accord_device_unlock(device);
  return is_safe;
}

#define FROM_MPI __attribute__((weak, visibility("default")))
FROM_MPI int PMPI_Type_size(intptr_t datatype, int *bytes);
FROM_MPI int PMPI_Type_get_true_extent(intptr_t datatype, intptr_t *first, intptr_t *bytes);
FROM_MPI int PMPI_Type_get_extent(intptr_t datatype, intptr_t *first, intptr_t *bytes);
FROM_MPI void pmpi_type_size_(intptr_t datatype, int *bytes, int *error);
FROM_MPI void pmpi_type_get_true_extent_(intptr_t datatype, intptr_t *first, intptr_t *bytes,
                                         int *error);
FROM_MPI void pmpi_type_get_extent_(intptr_t datatype, intptr_t *first, intptr_t *bytes,
                                    int *error);

// 0 for a datatype with gaps, whose bytes are then judged by value alone.
static size_t datatype_bytes(intptr_t datatype, bool is_fortran) {
  int bytes = 0, error;
  intptr_t first = 0, span = 0, lower = 0, stride = 0;
  if (is_fortran && pmpi_type_size_ && pmpi_type_get_true_extent_ && pmpi_type_get_extent_) {
    pmpi_type_size_(datatype, &bytes, &error);
    pmpi_type_get_true_extent_(datatype, &first, &span, &error);
    pmpi_type_get_extent_(datatype, &lower, &stride, &error);
  } else if (!is_fortran && PMPI_Type_size && PMPI_Type_get_true_extent && PMPI_Type_get_extent) {
    PMPI_Type_size(datatype, &bytes);
    PMPI_Type_get_true_extent(datatype, &first, &span);
    PMPI_Type_get_extent(datatype, &lower, &stride);
  }
  bool has_gaps = first || span != bytes || stride != bytes;
  return has_gaps ? 0 : bytes;
}

void accord_check_message(AccordCheckSite *site, char *address, int32_t count, intptr_t datatype) {
  if (count <= 0 || accord_is_failing || !accord_is_watched(address, 1, ACCORD_WATCH_WRITES))
    return;
  Access access = {.actor = {.site = site, .routine = "MPI", .is_on_host = true},
                   .flags = site->flags,
                   .address = address,
                   .bytes = count * datatype_bytes(datatype, site->flags & ACCORD_CHECK_FORTRAN),
                   .caller = __builtin_return_address(0)};
  if (!accord_sim_holds(address)) {
    accord_host_check(&access);
    return;
  }
  AccordDevice *device = accord_device_current();
  access.actor.is_on_host = false;
  accord_device_lock(device);
  accord_lock_all();
  if (access.bytes && !check_on_device(&access, NULL))
    accord_session_stop();
  accord_unlock_all();
  accord_device_unlock(device);
}
