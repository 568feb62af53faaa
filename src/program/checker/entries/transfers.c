// Takes each row of a transfer as an access on either side.
#include "checker/entries/transfers.h"

#include "checker/entries/routines.h"
#include "checker/output/session.h"
#include "checker/rules/orphans.h"
#include "checker/rules/pointers.h"
#include "checker/rules/values.h"
#include "checker/rules/waits.h"
#include "checker/state/copies.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"

#include <assert.h>

static _Thread_local AccordCheckSite *fetching_site;

void accord_check_fetch(AccordCheckSite *site) {
  fetching_site = site;
}

// `flags` is ACCORD_CHECK_WRITES or 0.
static Access device_side(const AccordEvent *event, const char *address, uint32_t flags) {
  Access access = {.actor.cause = accord_event_cause(event),
                   .flags = flags,
                   .address = (char *)address,
                   .bytes = event->transfer->bytes};
  if (!flags && fetching_site) {
    access.actor.site = fetching_site;
    access.flags = fetching_site->flags;
  }
  if (!accord_pointers_locate(&access))
    accord_session_stop();
  Timeline *timeline = accord_timeline_of(event->queue);
  if (access.shadow && !event->transfer->is_fleeting &&
      accord_uses_concern(&access.shadow->uses, timeline))
    accord_waits_use_device(timeline, &access);
  return access;
}

static bool is_twin(const Access *access, const char *host) {
  const Shadow *shadow = access->shadow;
  return shadow && shadow->host_start && host == shadow->host_start + access->offset;
}

static void replace_on_host(Shadow *shadow, size_t offset, size_t bytes, void *context) {
  Access access = {.actor = *(Actor *)context, .bytes = bytes, .shadow = shadow, .offset = offset};
  if (shadow->host)
    accord_values_write_on_host(&access);
}

// A fetch uses the value at once. Any other download only copies it, unset or not.
static void download_elsewhere(const AccordEvent *event, const Access *access, char *to) {
  if (access->shadow && access->actor.site)
    accord_values_read_on_device(access);
  accord_shadow_each_twin(to, access->bytes, replace_on_host,
                          &(Actor){.cause = event->cause, .is_on_host = true});
  if (access->shadow && !access->actor.site && !event->transfer->is_fleeting)
    accord_copies_leave_junk(access, to);
}

static void download_row(const AccordEvent *event, char *to, const char *from) {
  Access access = device_side(event, from, 0);
  if (!is_twin(&access, to))
    download_elsewhere(event, &access, to);
  else if (access.shadow->fate.freed_by)
    accord_orphans_stop_download(access.shadow->mapping, &access.actor.cause);
  else if (access.shadow->host)
    accord_copies_download(&access);
}

static void write_row(const AccordEvent *event, char *to, const char *from) {
  Access access = device_side(event, to, ACCORD_CHECK_WRITES);
  if (is_twin(&access, from) && access.shadow->host) {
    accord_copies_upload(&access);
  } else if (access.shadow) {
    accord_values_write_on_device(&access, accord_shadow_writer(access.shadow, &access.actor));
    accord_shadow_watch(access.shadow);
  }
}

static void move_row(const AccordEvent *event, char *to, const char *from) {
  AccordDirection direction = event->transfer->direction;
  if (direction == ACCORD_WITHIN)
    device_side(event, from, 0);
  if (direction == ACCORD_DOWNLOAD)
    download_row(event, to, from);
  else
    write_row(event, to, from);
}

// The rows are taken from the last, so that the access is left at the first.
static void order_host_side(const AccordEvent *event, char *start, uint32_t flags) {
  const AccordTransfer *transfer = event->transfer;
  assert(transfer->direction != ACCORD_WITHIN);
  if (transfer->is_fleeting)
    return;
  Timeline *timeline = accord_timeline_of(event->queue);
  Access access = {.actor.cause = event->cause, .flags = flags, .bytes = transfer->bytes};
  for (size_t row = transfer->rows; row--;) {
    access.address = start + row * transfer->pitch;
    accord_waits_check_host(timeline, &access);
  }
  if (timeline)
    accord_host_uses_add(timeline, &access, transfer->rows, transfer->pitch);
}

void accord_on_transfer(const AccordEvent *event) {
  const AccordTransfer *transfer = event->transfer;
  accord_lock_all();
  for (size_t row = 0; row < transfer->rows; row++)
    move_row(event, transfer->to + row * transfer->pitch, transfer->from + row * transfer->pitch);
  if (transfer->direction == ACCORD_UPLOAD)
    order_host_side(event, (char *)transfer->from, 0);
  else if (transfer->direction == ACCORD_DOWNLOAD)
    order_host_side(event, transfer->to, ACCORD_CHECK_WRITES);
  accord_unlock_all();
}
