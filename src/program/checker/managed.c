// Keeps a region for each managed block that the device uses, and holds the host to its queues.
#include "checker/managed.h"

#include "checker/launch.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <string.h>

enum { MOST_FREED = 256, PAGE = 1 << ACCORD_WATCH_PAGE_BITS, WORD = 4 };

static AccordDevice *_Atomic user; // null until there is a region; all of sim's share one lock

// No other lock is taken under this one.
static pthread_mutex_t freed_lock = PTHREAD_MUTEX_INITIALIZER;
static Freed latest_freed[MOST_FREED];
static size_t freed_count;

static void drop_regions(const char *start, size_t bytes) {
  for (Region *region; (region = accord_region_overlap(REGION_MANAGED, start, bytes));) {
    accord_launch_forget_sites(region);
    accord_region_remove(region);
  }
}

// The host's writes are not followed. What it has left unset is still junk.
static Region *add_region(char *start, size_t bytes) {
  Region *region = accord_region_add(REGION_MANAGED, start, bytes, &(AccordCause){0});
  region->has_values = true;
  memset(region->marks, STATE_SHARED, bytes);
  for (size_t at = 0; at + WORD <= bytes; at += WORD)
    if (accord_is_junk(start + at, WORD))
      memset(region->marks + at, STATE_UNSET, WORD);
  user = accord_device_current();
  return region;
}

Region *accord_managed_region(const char *address) {
  size_t bytes;
  char *start = accord_heap_is_managed(address) ? accord_heap_block_at(address, &bytes) : NULL;
  if (!start)
    return NULL;
  Region *region = accord_region_overlap(REGION_MANAGED, start, bytes);
  if (region && region->address == start && region->bytes == bytes)
    return region;
  // Code that the checker cannot see has freed or resized whatever was there.
  drop_regions(start, bytes);
  return add_region(start, bytes);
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

static void check_queues(Access access) {
  Region *region = access.region = accord_region_overlap(REGION_MANAGED, access.address, 1);
  if (!region || !accord_queues_concern(NULL, region))
    return;
  access.offset = access.address - region->address;
  accord_queues_use_device(NULL, &access);
}

static bool is_page_in_use(const char *page) {
  Region *region;
  for (const char *next = page;
       next < page + PAGE &&
       (region = accord_region_overlap(REGION_MANAGED, next, page + PAGE - next));
       next = region->address + region->bytes)
    if (accord_queues_concern(NULL, region))
      return true;
  return false;
}

bool accord_managed_check_host(const Access *access) {
  AccordDevice *device = user;
  if (!device || !accord_heap_is_managed(access->address))
    return false;
  accord_device_lock(device);
  check_queues(*access);
  bool is_in_use = is_page_in_use(access->address - (uintptr_t)access->address % PAGE);
  accord_device_unlock(device);
  return is_in_use;
}

void accord_managed_free(const Block *block, const AccordCheckSite *site) {
  pthread_mutex_lock(&freed_lock);
  latest_freed[freed_count++ % MOST_FREED] = (Freed){*block, site};
  pthread_mutex_unlock(&freed_lock);
  AccordDevice *device = user;
  if (!device)
    return;
  accord_device_lock(device);
  check_queues((Access){.actor = {.site = site, .is_on_host = true},
                        .flags = site->flags | ACCORD_CHECK_WRITES,
                        .address = (char *)block->start,
                        .bytes = block->bytes,
                        .is_release = true});
  drop_regions(block->start, block->bytes);
  accord_device_unlock(device);
}
