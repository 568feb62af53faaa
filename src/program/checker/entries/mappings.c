// Makes and ends shadows as the runtime allocates, maps, attaches and frees.
#include "checker/entries/mappings.h"

#include "checker/entries/routines.h"
#include "checker/rules/generosity.h"
#include "checker/rules/waits.h"
#include "checker/state/copies.h"
#include "checker/state/lock.h"
#include "checker/state/watch.h"

#include <assert.h>
#include <string.h>

void accord_on_allocate(const AccordEvent *event) {
  char *address = (char *)event->address;
  if (!event->bytes || accord_pool_owns(&event->device->visible_pool, address))
    return;
  memset(address, ACCORD_CHECK_JUNK, event->bytes);
  accord_lock_all();
  AccordCause cause = accord_event_cause(event);
  Shadow *shadow = accord_shadow_add(SHADOW_RAW, address, event->bytes, &cause);
  shadow->device_number = event->device->number;
  accord_watch(address, event->bytes, WATCH_BOTH);
  accord_unlock_all();
}

// Only the user's own blocks are checked: the runtime's are freed in the order of their queue.
void accord_on_free(const AccordEvent *event) {
  accord_lock_all();
  Shadow *shadow = accord_shadow_overlap(SHADOW_RAW, event->address, 1);
  if (shadow && event->cause.caller && !event->cause.operand)
    accord_waits_check_deletion(accord_timeline_of(event->queue), shadow, &event->cause);
  if (shadow)
    accord_shadow_delete(shadow, &event->cause);
  accord_unlock_all();
}

// Memory that the runtime has allocated for mappings is known by their shadows alone.
static void forget_raw(const char *address) {
  Shadow *block = accord_shadow_overlap(SHADOW_RAW, address, 1);
  if (block)
    accord_shadow_remove(block);
}

// What acc_map_data maps is the user's own memory, and may well hold values.
void accord_on_map(const AccordEvent *event) {
  AccordMapping *mapping = event->mapping;
  accord_lock_all();
  if (mapping->block)
    forget_raw(mapping->address);
  Shadow *shadow = accord_shadow_add_mapping(mapping, event->device->number);
  shadow->has_values = !mapping->block;
  accord_copies_inherit(shadow);
  accord_unlock_all();
  accord_generosity_check_mapping(&event->cause);
}

void accord_on_unmap(const AccordEvent *event) {
  AccordMapping *mapping = event->mapping;
  Shadow *shadow = shadow_of(mapping);
  if (!shadow)
    return;
  assert(shadow->kind == SHADOW_MAPPED && shadow->mapping == mapping);
  accord_lock_all();
  if (mapping->block && !cause_declares(&shadow->made))
    accord_waits_check_deletion(accord_timeline_of(event->queue), shadow, &event->cause);
  shadow->ended = event->cause;
  if (shadow->host && shadow->is_watched_ever && accord_copies_leave_bad_values(shadow))
    accord_shadow_leave_ghost(shadow);
  if (mapping->block)
    accord_shadow_delete(shadow, &event->cause);
  else
    accord_shadow_remove(shadow);
  mapping->checker_state = NULL;
  accord_unlock_all();
}

void accord_on_move(const AccordEvent *event) {
  Shadow *shadow = shadow_of(event->mapping);
  accord_lock_all();
  if (event->mapping->joint)
    forget_raw(event->address);
  if (shadow)
    accord_shadow_move(shadow, (char *)event->address);
  accord_unlock_all();
}

void accord_on_attach(const AccordEvent *event) {
  Shadow *shadow = shadow_of(event->mapping);
  if (!shadow)
    return;
  assert(shadow->address == event->mapping->address);
  bool is_attached = event->kind == ACCORD_EVENT_ATTACH;
  memset(shadow->marks + ((const char *)event->address - shadow->address),
         is_attached ? STATE_ATTACHED : STATE_SHARED, event->bytes);
  if (is_attached)
    shadow->attached = event->cause;
}

// A device that stops frees its blocks without a word.
void accord_on_stop(const AccordEvent *event) {
  accord_lock_all();
  const char *next = NULL;
  for (Shadow *shadow; (shadow = accord_shadow_overlap(SHADOW_RAW, next, SIZE_MAX / 2));) {
    next = shadow->address + shadow->bytes;
    if (shadow->device_number == event->device->number)
      accord_shadow_delete(shadow, &event->cause);
  }
  accord_unlock_all();
}
