// Keeps a shadow for each managed block that the device uses, and the blocks that were freed last.
#include "checker/state/managed.h"

#include "checker/state/launch.h"
#include "runtime/choice.h"
#include "runtime/memory/heap.h"

#include <string.h>

enum { MOST_FREED = 256, WORD = 4 };

AccordDevice *_Atomic accord_managed_device;

// No other lock is taken under this one.
static pthread_mutex_t freed_lock = PTHREAD_MUTEX_INITIALIZER;
static Freed latest_freed[MOST_FREED];
static size_t freed_count;

// The host's writes are not followed. What it has left unset is still junk.
static Shadow *add_shadow(char *start, size_t bytes) {
  Shadow *shadow = accord_shadow_add(SHADOW_MANAGED, start, bytes, &(AccordCause){0});
  shadow->has_values = true;
  memset(shadow->marks, STATE_SHARED, bytes);
  for (size_t at = 0; at + WORD <= bytes; at += WORD)
    if (accord_is_junk(start + at, WORD))
      memset(shadow->marks + at, STATE_UNSET, WORD);
  accord_managed_device = accord_device_current();
  return shadow;
}

Shadow *accord_managed_shadow(const char *address) {
  if (!accord_heap_is_managed(address))
    return NULL;
  size_t bytes;
  char *start = accord_heap_block_at(address, &bytes);
  if (!start)
    return NULL;
  Shadow *shadow = accord_shadow_overlap(SHADOW_MANAGED, start, bytes);
  if (shadow && shadow->address == start && shadow->bytes == bytes)
    return shadow;
  // Code that the checker cannot see has freed or resized whatever was there.
  accord_launch_drop_shadows(SHADOW_MANAGED, start, bytes);
  return add_shadow(start, bytes);
}

void accord_managed_note_freed(const Freed *freed) {
  pthread_mutex_lock(&freed_lock);
  latest_freed[freed_count++ % MOST_FREED] = *freed;
  pthread_mutex_unlock(&freed_lock);
}

bool accord_managed_find_freed(const char *address, Freed *freed) {
  bool is_found = false;
  pthread_mutex_lock(&freed_lock);
  for (size_t age = 1; !is_found && age <= MOST_FREED && age <= freed_count; age++) {
    *freed = latest_freed[(freed_count - age) % MOST_FREED];
    is_found = (size_t)(address - freed->block.start) < freed->block.bytes;
  }
  pthread_mutex_unlock(&freed_lock);
  return is_found;
}
