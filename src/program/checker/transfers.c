// Follows values as they are copied between the host and the device.
#include "checker/transfers.h"

#include "checker/pointers.h"
#include "checker/queues.h"
#include "checker/session.h"
#include "checker/values.h"
#include "runtime/routines/routines.h"

#include <string.h>

static _Thread_local AccordCheckSite *fetching_site;

void accord_check_fetch(AccordCheckSite *site) {
  fetching_site = site;
}

// Such a site needs no state of its own.
void accord_check_routine(AccordCheckSite *site) {
  _Static_assert(sizeof(AccordOperand) <= sizeof site->state, "a site has room for an operand");
  accord_routine_operand = site ? (AccordOperand *)site->state : NULL;
  if (site && !accord_routine_operand->name)
    *accord_routine_operand = (AccordOperand){site->name, site->name, ACCORD_DEVICEPTR, 0};
}

AccordCause accord_event_cause(const AccordEvent *event) {
  AccordCause cause = event->cause;
  if (!cause.operand && cause.caller)
    cause.operand = accord_routine_operand;
  return cause;
}

static size_t unit_at(const Region *region, size_t offset, size_t end) {
  size_t bytes = VALUE_UNIT - (uintptr_t)(region->host + offset) % VALUE_UNIT;
  return bytes < end - offset ? bytes : end - offset;
}

static uint8_t states_in(const Access *access) {
  uint8_t states = 0;
  for (size_t i = 0; i < access->bytes; i++)
    states |= access->region->marks[access->offset + i];
  return states;
}

static bool is_overwritten_result(const Region *region, size_t offset, size_t bytes) {
  return state_of(region->marks[offset]) == STATE_DEVICE_NEWER &&
         !memcmp(region->host + offset, region->snapshot + offset, bytes) &&
         memcmp(region->host + offset, region->address + offset, bytes) != 0;
}

// Sending all the old values again starts a computation afresh. Sending them along with a few new
// ones is an oversight.
static bool loses_results(const Access *access) {
  const Region *region = access->region;
  size_t changed = 0, overwritten = 0, end = access->offset + access->bytes;
  for (size_t at = access->offset, bytes; at < end; at += bytes) {
    bytes = unit_at(region, at, end);
    const Actor *writer = accord_region_writer_at(region, at);
    overwritten += is_overwritten_result(region, at, bytes);
    changed += writer && writer->is_on_host;
  }
  return changed && overwritten > 4 * changed;
}

static void mark_uploaded_unit(Region *region, size_t offset, size_t bytes, bool loses) {
  bool is_junk = bytes == VALUE_UNIT && accord_is_junk(region->host + offset, bytes);
  loses = loses && is_overwritten_result(region, offset, bytes);
  for (size_t i = offset; i < offset + bytes; i++) {
    uint8_t mark = region->marks[i];
    bool was_dropped = state_of(mark) == STATE_LOST && !region->uploaded.site;
    if (was_dropped || (loses && region->host[i] != region->address[i]))
      region->marks[i] = mark | STATE_LOST;
    else if (state_of(mark) != STATE_JUNK || (uint8_t)region->host[i] != ACCORD_CHECK_JUNK)
      region->marks[i] = is_junk ? STATE_UNSET : STATE_SHARED;
  }
}

static bool has_junk(const char *start, size_t bytes) {
  uint64_t junk;
  memset(&junk, ACCORD_CHECK_JUNK, sizeof junk);
  bool found = false;
  for (size_t at = -(uintptr_t)start % sizeof junk; at + sizeof junk <= bytes; at += sizeof junk)
    found |= !memcmp(start + at, &junk, sizeof junk);
  return found;
}

// Four bytes of junk could be any number, but at either end they are an element that a loop missed.
static void mark_unset_ends(const Access *access) {
  Region *region = access->region;
  for (int i = 0; i < 2 && access->bytes >= sizeof(int); i++) {
    size_t at = access->offset + (i ? access->bytes - sizeof(int) : 0);
    if (state_of(region->marks[at]) == STATE_SHARED &&
        accord_is_junk(region->host + at, sizeof(int)))
      memset(region->marks + at, STATE_UNSET, sizeof(int));
  }
}

static void upload(const Access *access) {
  Region *region = access->region;
  size_t end = access->offset + access->bytes;
  bool is_suspect = states_in(access) & BAD_ON_HOST, loses = is_suspect && loses_results(access);
  if (loses)
    region->lost = access->actor.cause;
  if (is_suspect || has_junk(region->host + access->offset, access->bytes)) {
    for (size_t at = access->offset, bytes; at < end; at += bytes) {
      bytes = unit_at(region, at, end);
      mark_uploaded_unit(region, at, bytes, loses);
    }
    accord_values_watch(region);
  } else {
    memset(region->marks + access->offset, STATE_SHARED, access->bytes);
    if (access->bytes == region->bytes)
      region->writer_count = 0;
  }
  mark_unset_ends(access);
  memcpy(region->snapshot + access->offset, region->host + access->offset, access->bytes);
  region->has_values = true;
  region->uploaded = access->actor.cause;
  region->idle_upload = (AccordCause){0};
}

static uint8_t mark_after_download(const Region *region, size_t offset, bool is_hosts_newer) {
  uint8_t mark = region->marks[offset];
  State state = state_of(mark);
  if (state == STATE_LOST)
    return mark;
  if (state & BAD_ON_DEVICE)
    return (uint8_t)region->address[offset] == ACCORD_CHECK_JUNK ? STATE_JUNK : STATE_SHARED;
  bool is_reverted =
      is_hosts_newer && state == STATE_SHARED && region->host[offset] != region->address[offset];
  return (mark & ~STATE_MASK) | (is_reverted ? STATE_REVERTED : STATE_SHARED);
}

// Says whether any byte is left bad on the host.
static bool judge_download(const Access *access) {
  Region *region = access->region;
  size_t end = access->offset + access->bytes;
  uint8_t states = 0;
  for (size_t at = access->offset, bytes; at < end; at += bytes) {
    bytes = unit_at(region, at, end);
    bool is_hosts_newer = !memcmp(region->address + at, region->snapshot + at, bytes);
    for (size_t i = at; i < at + bytes; i++)
      states |= region->marks[i] = mark_after_download(region, i, is_hosts_newer);
  }
  return states & BAD_ON_HOST;
}

static void download(const Access *access) {
  Region *region = access->region;
  size_t offset = access->offset, bytes = access->bytes;
  bool is_plain = !(states_in(access) & BAD_ON_DEVICE) &&
                  !memcmp(region->host + offset, region->snapshot + offset, bytes);
  if (is_plain)
    memset(region->marks + offset, STATE_SHARED, bytes);
  if (!is_plain && judge_download(access)) {
    accord_values_watch(region);
  } else if (!accord_region_has_many_devices() && !accord_queues_use_any_host()) {
    accord_unwatch(region->host + offset, bytes, ACCORD_WATCH_READS);
    region->is_watched = false;
  }
  memcpy(region->snapshot + offset, region->address + offset, bytes);
  region->downloaded = access->actor.cause;
  region->idle_download = (AccordCause){0};
}

static _Noreturn void stop_for_freed_twin(const Access *access) {
  const Region *region = access->region;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_USE_AFTER_FREE, accord_cause_place(&access->actor.cause),
      "%s is copied back into host memory that has been freed", accord_region_title(region).text);
  if (accord_site_place(region->freed_by).file)
    accord_finding_note(&finding, accord_site_place(region->freed_by), "it was freed here");
  accord_finding_help(&finding, "free it only after its device copy has ended");
  accord_session_report(&finding);
  accord_session_stop();
}

static Access device_side(const AccordEvent *event, const char *address, bool writes) {
  Access access = {.actor.cause = accord_event_cause(event),
                   .flags = writes ? ACCORD_CHECK_WRITES : 0,
                   .address = (char *)address,
                   .bytes = event->transfer->bytes};
  if (!writes && fetching_site) {
    access.actor.site = fetching_site;
    access.flags = fetching_site->flags;
  }
  if (!accord_pointers_locate(&access))
    accord_session_stop();
  Timeline *timeline = accord_queues_find(event->queue);
  if (access.region && !event->transfer->is_fleeting &&
      accord_queues_concern(timeline, access.region))
    accord_queues_use_device(timeline, &access);
  return access;
}

static void write_from_elsewhere(const Access *access) {
  accord_values_write_on_device(access, accord_region_writer(access->region, &access->actor));
  accord_values_watch(access->region);
}

static void replace_on_host(Region *region, size_t offset, size_t bytes, void *context) {
  Access access = {.actor = *(Actor *)context, .bytes = bytes, .region = region, .offset = offset};
  if (region->host)
    accord_values_write_on_host(&access);
}

static bool is_twin(const Access *access, const char *host) {
  const Region *region = access->region;
  return region && region->host_start && host == region->host_start + access->offset;
}

static bool is_unset(const Region *region, size_t offset) {
  State state = state_of(region->marks[offset]);
  return (state == STATE_UNSET || state == STATE_JUNK) &&
         accord_is_junk(region->address + offset, 1);
}

static void note_mapping(Region *region, size_t offset, size_t bytes, void *found) {
  (void)offset, (void)bytes;
  *(bool *)found |= region->kind != REGION_GHOST;
}

static bool has_live_twin(const char *start, size_t bytes) {
  bool found = false;
  accord_region_each_twin(start, bytes, note_mapping, &found);
  return found;
}

// Follows unset values into host memory that has no mapping.
static void leave_junk(const Access *access, char *to) {
  const Region *region = access->region;
  if (!(states_in(access) & BAD_ON_DEVICE) || has_live_twin(to, access->bytes))
    return;
  Region *ghost = accord_region_add_ghost(to, access->bytes, STATE_SHARED, &region->made);
  memcpy(ghost->snapshot, access->address, access->bytes);
  ghost->downloaded = access->actor.cause;
  for (size_t i = 0; i < access->bytes; i++)
    if (is_unset(region, access->offset + i))
      ghost->marks[i] = STATE_JUNK;
}

static void download_row(const AccordEvent *event, char *to, const char *from) {
  Access access = device_side(event, from, false);
  if (!is_twin(&access, to)) {
    if (access.region && access.actor.site)
      accord_values_read_on_device(&access);
    accord_region_each_twin(to, access.bytes, replace_on_host,
                            &(Actor){.cause = event->cause, .is_on_host = true});
    if (access.region && !access.actor.site && !event->transfer->is_fleeting)
      leave_junk(&access, to);
  } else if (access.region->freed_by) {
    stop_for_freed_twin(&access);
  } else if (access.region->host) {
    download(&access);
  }
}

static void move_row(const AccordEvent *event, char *to, const char *from) {
  AccordDirection direction = event->transfer->direction;
  if (direction == ACCORD_DOWNLOAD) {
    download_row(event, to, from);
    return;
  }
  if (direction == ACCORD_WITHIN)
    device_side(event, from, false);
  Access access = device_side(event, to, true);
  if (is_twin(&access, from) && access.region->host)
    upload(&access);
  else if (access.region)
    write_from_elsewhere(&access);
}

static void order_host_side(const AccordEvent *event) {
  const AccordTransfer *transfer = event->transfer;
  bool is_upload = transfer->direction == ACCORD_UPLOAD;
  if (transfer->direction == ACCORD_WITHIN || transfer->is_fleeting)
    return;
  Timeline *timeline = accord_queues_find(event->queue);
  char *start = is_upload ? (char *)transfer->from : transfer->to;
  Access access = {.actor.cause = event->cause,
                   .flags = is_upload ? 0 : ACCORD_CHECK_WRITES,
                   .bytes = transfer->bytes};
  for (size_t row = transfer->rows; row--;) {
    access.address = start + row * transfer->pitch;
    accord_queues_check_host(timeline, &access);
  }
  if (timeline)
    accord_queues_use_host(timeline, &access, transfer->rows, transfer->pitch);
}

void accord_on_transfer(const AccordEvent *event) {
  const AccordTransfer *transfer = event->transfer;
  accord_lock_all();
  for (size_t row = 0; row < transfer->rows; row++)
    move_row(event, transfer->to + row * transfer->pitch, transfer->from + row * transfer->pitch);
  order_host_side(event);
  accord_unlock_all();
}
