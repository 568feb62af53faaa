// Keeps the regions, by device address and by host address.
#include "checker/region.h"

#include "checker/queues.h"
#include "checker/races.h"
#include "runtime/explanations/fail.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DELETED = 4096, GHOSTS = 0 };

static AccordNode *by_address[REGION_GHOST];
static AccordNode *by_host[1 + ACCORD_MAX_DEVICES_OF_TYPE]; // the ghosts, then each device's
static int host_tree_count = 1;
static size_t deleted_count;

static Region *at_address_node(const AccordNode *node) {
  return ACCORD_OWNER(node, Region, by_address);
}

Region *accord_region_overlap(RegionKind kind, const char *start, size_t bytes) {
  Region *region = at_address_node(accord_tree_floor(by_address[kind], (uintptr_t)start));
  if (region && (size_t)(start - region->address) < region->bytes)
    return region;
  region = at_address_node(accord_tree_ceiling(by_address[kind], (uintptr_t)start));
  return region && (size_t)(region->address - start) < bytes ? region : NULL;
}

Region *accord_region_at(const char *address) {
  Region *region = accord_region_overlap(REGION_MAPPED, address, 1);
  return region ? region : accord_region_overlap(REGION_RAW, address, 1);
}

static size_t distance(const Region *region, const char *address) {
  if (address < region->address)
    return region->address - address;
  size_t offset = address - region->address;
  return offset < region->bytes ? 0 : offset - region->bytes + 1;
}

Region *accord_region_near(const char *address, size_t reach) {
  static const RegionKind kinds[] = {REGION_MAPPED, REGION_RAW, REGION_DELETED};
  Region *best = NULL;
  for (size_t i = 0; i < 2 * sizeof kinds / sizeof *kinds; i++) {
    AccordNode *tree = by_address[kinds[i / 2]];
    Region *region = at_address_node(i % 2 ? accord_tree_ceiling(tree, (uintptr_t)address)
                                           : accord_tree_floor(tree, (uintptr_t)address));
    if (region && distance(region, address) < (best ? distance(best, address) : reach))
      best = region;
  }
  return best;
}

static AccordNode **host_tree(const Region *region) {
  return &by_host[region->kind == REGION_GHOST ? GHOSTS : 1 + region->device_index];
}

static void drop_shadow(Region *region) {
  if (region->host_start)
    accord_tree_remove(host_tree(region), &region->by_host);
  free(region->marks);
  free(region->snapshot);
  free(region->chunks);
  free(region->writers);
  accord_races_forget(region);
  accord_queues_forget(region);
}

void accord_region_remove(Region *region) {
  if (region->kind != REGION_GHOST)
    accord_tree_remove(&by_address[region->kind], &region->by_address);
  if (region->kind == REGION_DELETED)
    deleted_count--;
  else
    drop_shadow(region);
  free(region);
}

static Region *make_region(RegionKind kind, char *address, size_t bytes, const AccordCause *cause) {
  Region *region = accord_host_allocate(sizeof *region);
  *region = (Region){.kind = kind, .address = address, .bytes = bytes, .made = *cause};
  region->marks = memset(accord_host_resize(NULL, bytes), STATE_UNSET, bytes);
  region->writers = accord_host_resize(NULL, MOST_WRITERS * sizeof(Actor));
  return region;
}

static void place(Region *region, char *address) {
  for (Region *old; region->kind <= REGION_MAPPED &&
                    (old = accord_region_overlap(REGION_DELETED, address, region->bytes));)
    accord_region_remove(old);
  region->address = address;
  accord_tree_insert(&by_address[region->kind], &region->by_address, (uintptr_t)address);
}

Region *accord_region_add(RegionKind kind, char *address, size_t bytes, const AccordCause *cause) {
  Region *region = make_region(kind, address, bytes, cause);
  place(region, address);
  return region;
}

void accord_region_move(Region *region, char *address) {
  accord_tree_remove(&by_address[region->kind], &region->by_address);
  place(region, address);
}

void accord_region_add_twin(Region *region, char *host, int device_index) {
  region->host = region->host_start = host;
  region->device_index = device_index;
  region->snapshot = accord_host_allocate(region->bytes);
  if (host_tree_count < device_index + 2)
    host_tree_count = device_index + 2;
  accord_tree_insert(host_tree(region), &region->by_host, (uintptr_t)host);
  accord_watch(host, region->bytes, ACCORD_WATCH_WRITES);
}

bool accord_region_has_many_devices(void) {
  return host_tree_count > 2;
}

void accord_region_delete(Region *region, const AccordCause *cause) {
  // Addresses rise as they are handed out, so the lowest is among the oldest.
  if (deleted_count == MOST_DELETED)
    accord_region_remove(at_address_node(accord_tree_ceiling(by_address[REGION_DELETED], 0)));
  accord_tree_remove(&by_address[region->kind], &region->by_address);
  drop_shadow(region);
  *region = (Region){.kind = REGION_DELETED,
                     .address = region->address,
                     .bytes = region->bytes,
                     .made = region->made,
                     .ended = *cause};
  accord_tree_insert(&by_address[REGION_DELETED], &region->by_address, (uintptr_t)region->address);
  deleted_count++;
}

static Region *twin_from(AccordNode *tree, const char *start) {
  Region *region = ACCORD_OWNER(accord_tree_floor(tree, (uintptr_t)start), Region, by_host);
  if (region && (size_t)(start - region->host_start) < region->bytes)
    return region;
  return ACCORD_OWNER(accord_tree_ceiling(tree, (uintptr_t)start), Region, by_host);
}

size_t accord_region_each_twin(const char *start, size_t bytes, RegionVisitor *visit,
                               void *context) {
  const char *end = start + bytes;
  size_t count = 0;
  for (int i = 0; i < host_tree_count; i++)
    for (const char *next = start; by_host[i] && next < end; count++) {
      Region *region = twin_from(by_host[i], next);
      if (!region || region->host_start >= end)
        break;
      const char *first = next > region->host_start ? next : region->host_start;
      next = region->host_start + region->bytes;
      if (visit)
        visit(region, first - region->host_start, (next < end ? next : end) - first, context);
    }
  return count;
}

static void drop_ghost(Region *region, size_t offset, size_t bytes, void *context) {
  (void)offset, (void)bytes, (void)context;
  if (region->kind == REGION_GHOST)
    accord_region_remove(region);
}

Region *accord_region_add_ghost(char *host, size_t bytes, State state, const AccordCause *cause) {
  accord_region_each_twin(host, bytes, drop_ghost, NULL);
  Region *ghost = make_region(REGION_GHOST, NULL, bytes, cause);
  accord_region_add_twin(ghost, host, 0);
  memset(ghost->marks, state, bytes);
  memcpy(ghost->snapshot, host, bytes);
  ghost->is_consumed = true;
  accord_watch(host, bytes, ACCORD_WATCH_READS);
  return ghost;
}

void accord_region_leave_ghost(Region *region) {
  accord_region_each_twin(region->host, region->bytes, drop_ghost, NULL);
  Region *ghost = accord_host_resize(NULL, sizeof *ghost);
  accord_tree_remove(host_tree(region), &region->by_host);
  memcpy(ghost, region, sizeof *ghost);
  ghost->kind = REGION_GHOST;
  ghost->address = NULL;
  ghost->mapping = NULL;
  ghost->chunks = NULL;
  ghost->cells = NULL;
  ghost->uses = NULL;
  accord_tree_insert(host_tree(ghost), &ghost->by_host, (uintptr_t)ghost->host);
  region->host_start = region->snapshot = NULL;
  region->marks = NULL;
  region->writers = NULL;
}

static bool is_same_actor(const Actor *first, const Actor *second) {
  return first->site == second->site && first->is_on_host == second->is_on_host &&
         (first->site ||
          (first->cause.site == second->cause.site && first->cause.caller == second->cause.caller));
}

uint8_t accord_region_writer(Region *region, const Actor *actor) {
  static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
  uint32_t count = region->writer_count;
  for (uint32_t number = count; number; number--)
    if (is_same_actor(&region->writers[number - 1], actor))
      return number << STATE_BITS;
  if (count == MOST_WRITERS)
    return 0;
  pthread_mutex_lock(&adding);
  count = region->writer_count;
  if (count < MOST_WRITERS) {
    region->writers[count] = *actor;
    region->writer_count = count + 1;
  }
  pthread_mutex_unlock(&adding);
  return count < MOST_WRITERS ? (count + 1) << STATE_BITS : 0;
}

const Actor *accord_region_writer_at(const Region *region, size_t offset) {
  uint32_t number = region->marks[offset] >> STATE_BITS;
  return number && number <= region->writer_count ? &region->writers[number - 1] : NULL;
}

bool accord_is_junk(const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if ((uint8_t)bytes[i] != ACCORD_CHECK_JUNK)
      return false;
  return true;
}
