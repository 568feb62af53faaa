// Makes and ends regions as the runtime allocates, maps, attaches and frees.
#include "checker/transfers.h"

#include "checker/blocks.h"
#include "checker/queues.h"
#include "checker/session.h"
#include "checker/values.h"

#include <string.h>

void accord_on_allocate(const AccordEvent *event) {
  char *address = (char *)event->address;
  if (!event->bytes || accord_pool_owns(&event->device->visible_pool, address))
    return;
  memset(address, ACCORD_CHECK_JUNK, event->bytes);
  accord_lock_all();
  AccordCause cause = accord_event_cause(event);
  Region *region = accord_region_add(REGION_RAW, address, event->bytes, &cause);
  region->device_index = event->device->number;
  accord_watch(address, event->bytes, ACCORD_WATCH_READS | ACCORD_WATCH_WRITES);
  accord_unlock_all();
}

// Only the user's own blocks are checked: the runtime's are freed in the order of their queue.
void accord_on_free(const AccordEvent *event) {
  accord_lock_all();
  Region *region = accord_region_overlap(REGION_RAW, event->address, 1);
  if (region && event->cause.caller && !event->cause.operand)
    accord_queues_check_deletion(accord_queues_find(event->queue), region, &event->cause);
  if (region)
    accord_region_delete(region, &event->cause);
  accord_unlock_all();
}

// Results that were dropped unread, and that another directive now replaces, were surely wanted.
static void inherit(Region *ghost, size_t offset, size_t bytes, void *context) {
  Region *region = context;
  if (ghost->kind != REGION_GHOST)
    return;
  size_t own = ghost->host + offset - region->host;
  const AccordOperand *operand = region->made.operand;
  bool is_lost = !ghost->is_consumed && ghost->made.site != region->made.site && operand &&
                 (operand->action == ACCORD_COPY || operand->action == ACCORD_COPYIN) &&
                 !memcmp(ghost->host + offset, ghost->snapshot + offset, bytes);
  for (size_t i = 0; is_lost && i < bytes; i++)
    if (state_of(ghost->marks[offset + i]) == STATE_DEVICE_NEWER) {
      const Actor *writer = accord_region_writer_at(ghost, offset + i);
      region->marks[own + i] = STATE_LOST | (writer ? accord_region_writer(region, writer) : 0);
      region->lost = ghost->ended;
    }
  accord_region_remove(ghost);
}

static void warn_of_generosity(const AccordCause *cause) {
  const char *name = accord_cause_name(cause);
  bool is_this = !strcmp(name, "this");
  if (!accord_cause_is_implicit(cause) || cause->operand->flags & ACCORD_OPERAND_REDUCED ||
      !(is_this || cause->operand->flags & ACCORD_OPERAND_POINTER) ||
      accord_finding_is_repeat(ACCORD_FINDING_NOT_PRESENT, true, accord_cause_place(cause)))
    return;
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_NOT_PRESENT, accord_cause_place(cause),
      is_this ? "`%s` is not on the device, and is copied only because this compiler is generous"
              : "`%s` is not on the device, and is copied only because its extent was inferred",
      name);
  finding.is_warning = true;
  accord_finding_help(&finding, "add `%s(%s%s)` to the construct",
                      cause->operand->action == ACCORD_COPY ? "copy" : "copyin", name,
                      is_this                   ? "[0:1]"
                      : cause->site->is_fortran ? "(1:n)"
                                                : "[0:n]");
  accord_session_report(&finding);
}

void accord_on_map(const AccordEvent *event) {
  AccordMapping *mapping = event->mapping;
  accord_lock_all();
  Region *block = mapping->block ? accord_region_overlap(REGION_RAW, mapping->address, 1) : NULL;
  if (block)
    accord_region_remove(block);
  Region *region = accord_region_add(REGION_MAPPED, mapping->address, event->bytes, &event->cause);
  region->mapping = mapping;
  region->has_values = !mapping->block;
  accord_region_add_twin(region, mapping->start, event->device->number);
  accord_region_each_twin(mapping->start, event->bytes, inherit, region);
  mapping->checker_state = region;
  accord_unlock_all();
  warn_of_generosity(&event->cause);
}

// Keeps the device's writes only where the host would see another value.
static bool leaves_bad_values(Region *region) {
  uint8_t states = 0;
  for (size_t i = 0; i < region->bytes; i++)
    states |= region->marks[i];
  if (!(states & BAD_ON_HOST))
    return false;
  states = 0;
  for (size_t i = 0; i < region->bytes; i++) {
    bool is_same = state_of(region->marks[i]) == STATE_DEVICE_NEWER &&
                   region->snapshot[i] == region->address[i];
    region->marks[i] &= is_same ? ~STATE_MASK : ~0;
    states |= region->marks[i];
  }
  return states & BAD_ON_HOST;
}

void accord_on_unmap(const AccordEvent *event) {
  Region *region = event->mapping->checker_state;
  if (!region)
    return;
  accord_lock_all();
  if (event->mapping->block && !accord_region_is_declared(region))
    accord_queues_check_deletion(accord_queues_find(event->queue), region, &event->cause);
  region->ended = event->cause;
  if (region->host && region->is_watched_ever && leaves_bad_values(region))
    accord_region_leave_ghost(region);
  if (event->mapping->block)
    accord_region_delete(region, &event->cause);
  else
    accord_region_remove(region);
  event->mapping->checker_state = NULL;
  accord_unlock_all();
}

void accord_on_move(const AccordEvent *event) {
  accord_lock_all();
  Region *block =
      event->mapping->joint ? accord_region_overlap(REGION_RAW, event->address, 1) : NULL;
  if (block)
    accord_region_remove(block);
  if (event->mapping->checker_state)
    accord_region_move(event->mapping->checker_state, (char *)event->address);
  accord_unlock_all();
}

void accord_on_attach(const AccordEvent *event) {
  Region *region = event->mapping->checker_state;
  if (!region)
    return;
  bool is_attached = event->kind == ACCORD_EVENT_ATTACH;
  memset(region->marks + ((const char *)event->address - region->address),
         is_attached ? STATE_ATTACHED : STATE_SHARED, event->bytes);
  if (is_attached)
    region->attached = event->cause;
}

// A device that stops frees its blocks without a word.
void accord_on_stop(const AccordEvent *event) {
  accord_lock_all();
  const char *next = NULL;
  for (Region *region; (region = accord_region_overlap(REGION_RAW, next, SIZE_MAX / 2));) {
    next = region->address + region->bytes;
    if (region->device_index == event->device->number)
      accord_region_delete(region, &event->cause);
  }
  accord_unlock_all();
}
