// Keeps the shadows, by device address and by host address.
#include "checker/state/shadow.h"

#include "checker/state/cells.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_DELETED = 4096, GHOSTS = 0 };

static AccordNode *by_address[SHADOW_GHOST];
static AccordNode *by_host[1 + ACCORD_MAX_DEVICES_OF_TYPE]; // the ghosts, then each device's
static int host_tree_count = 1;
static size_t deleted_count;

static Shadow *at_address_node(const AccordNode *node) {
  return ACCORD_OWNER(node, Shadow, by_address);
}

Shadow *accord_shadow_overlap(ShadowKind kind, const char *start, size_t bytes) {
  Shadow *shadow = at_address_node(accord_tree_floor(by_address[kind], (uintptr_t)start));
  if (shadow && (size_t)(start - shadow->address) < shadow->bytes)
    return shadow;
  shadow = at_address_node(accord_tree_ceiling(by_address[kind], (uintptr_t)start));
  if (shadow && (size_t)(shadow->address - start) < bytes)
    return shadow;
  return NULL;
}

// What acc_map_data has mapped lies within a raw shadow, and comes first.
Shadow *accord_shadow_at(const char *address) {
  Shadow *shadow = accord_shadow_overlap(SHADOW_MAPPED, address, 1);
  return shadow ? shadow : accord_shadow_overlap(SHADOW_RAW, address, 1);
}

static size_t distance(const Shadow *shadow, const char *address) {
  if (!shadow)
    return SIZE_MAX;
  if (address < shadow->address)
    return shadow->address - address;
  size_t offset = address - shadow->address;
  return offset < shadow->bytes ? 0 : offset - shadow->bytes + 1;
}

Shadow *accord_shadow_near(const char *address, size_t reach) {
  static const ShadowKind kinds[] = {SHADOW_MAPPED, SHADOW_RAW, SHADOW_DELETED};
  Shadow *best = NULL;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    AccordNode *tree = by_address[kinds[i]];
    Shadow *sides[] = {at_address_node(accord_tree_floor(tree, (uintptr_t)address)),
                       at_address_node(accord_tree_ceiling(tree, (uintptr_t)address))};
    for (int side = 0; side < 2; side++)
      if (distance(sides[side], address) < reach) {
        best = sides[side];
        reach = distance(best, address);
      }
  }
  return best;
}

static AccordNode **host_tree(const Shadow *shadow) {
  if (shadow->kind == SHADOW_GHOST)
    return &by_host[GHOSTS];
  return &by_host[1 + shadow->device_number];
}

static void drop_contents(Shadow *shadow) {
  if (shadow->host_start)
    accord_tree_remove(host_tree(shadow), &shadow->by_host);
  free(shadow->marks);
  free(shadow->snapshot);
  free(shadow->chunks);
  free(shadow->writers);
  accord_cells_free(shadow->cells);
  accord_uses_forget(&shadow->uses);
}

void accord_shadow_remove(Shadow *shadow) {
  if (shadow->kind != SHADOW_GHOST)
    accord_tree_remove(&by_address[shadow->kind], &shadow->by_address);
  if (shadow->kind == SHADOW_DELETED)
    deleted_count--;
  else
    drop_contents(shadow);
  free(shadow);
}

static Shadow *make_shadow(ShadowKind kind, size_t bytes, const AccordCause *cause) {
  Shadow *shadow = accord_host_allocate(sizeof *shadow);
  *shadow = (Shadow){.kind = kind, .bytes = bytes, .made = *cause};
  shadow->marks = memset(accord_host_resize(NULL, bytes), STATE_UNSET, bytes);
  shadow->writers = accord_host_resize(NULL, MOST_WRITERS * sizeof(Actor));
  return shadow;
}

static bool is_device_memory(const Shadow *shadow) {
  return shadow->kind == SHADOW_RAW || shadow->kind == SHADOW_MAPPED;
}

static void forget_deleted(const char *start, size_t bytes) {
  assert(accord_lock_holds_all());
  for (Shadow *old; (old = accord_shadow_overlap(SHADOW_DELETED, start, bytes));)
    accord_shadow_remove(old);
}

static void place(Shadow *shadow, char *address) {
  if (is_device_memory(shadow))
    forget_deleted(address, shadow->bytes);
  shadow->address = address;
  accord_tree_insert(&by_address[shadow->kind], &shadow->by_address, (uintptr_t)address);
}

Shadow *accord_shadow_add(ShadowKind kind, char *address, size_t bytes, const AccordCause *cause) {
  Shadow *shadow = make_shadow(kind, bytes, cause);
  place(shadow, address);
  return shadow;
}

void accord_shadow_move(Shadow *shadow, char *address) {
  assert(shadow->kind == SHADOW_MAPPED);
  accord_tree_remove(&by_address[shadow->kind], &shadow->by_address);
  place(shadow, address);
}

static void add_twin(Shadow *shadow, char *host, int device_number) {
  assert(accord_lock_holds_all() && device_number < ACCORD_MAX_DEVICES_OF_TYPE);
  shadow->host = shadow->host_start = host;
  shadow->device_number = device_number;
  shadow->snapshot = accord_host_allocate(shadow->bytes);
  host_tree_count = MAX(host_tree_count, device_number + 2);
  accord_tree_insert(host_tree(shadow), &shadow->by_host, (uintptr_t)host);
  accord_watch(host, shadow->bytes, ACCORD_WATCH_WRITES);
}

Shadow *accord_shadow_add_mapping(AccordMapping *mapping, int device_number) {
  assert(!mapping->checker_state);
  Shadow *shadow = accord_shadow_add(SHADOW_MAPPED, mapping->address, mapping->end - mapping->start,
                                     &mapping->cause);
  shadow->mapping = mapping;
  mapping->checker_state = &shadow->fate;
  add_twin(shadow, mapping->start, device_number);
  return shadow;
}

bool accord_shadow_has_many_devices(void) {
  return host_tree_count > 2;
}

void accord_shadow_delete(Shadow *shadow, const AccordCause *cause) {
  assert(accord_lock_holds_all() && is_device_memory(shadow));
  // Addresses rise as they are handed out, so the lowest is among the oldest.
  if (deleted_count == MOST_DELETED)
    accord_shadow_remove(at_address_node(accord_tree_ceiling(by_address[SHADOW_DELETED], 0)));
  accord_tree_remove(&by_address[shadow->kind], &shadow->by_address);
  drop_contents(shadow);
  *shadow = (Shadow){.kind = SHADOW_DELETED,
                     .bytes = shadow->bytes,
                     .address = shadow->address,
                     .made = shadow->made,
                     .ended = *cause};
  accord_tree_insert(&by_address[SHADOW_DELETED], &shadow->by_address, (uintptr_t)shadow->address);
  deleted_count++;
}

static Shadow *twin_from(AccordNode *tree, const char *start) {
  Shadow *shadow = ACCORD_OWNER(accord_tree_floor(tree, (uintptr_t)start), Shadow, by_host);
  if (shadow && (size_t)(start - shadow->host_start) < shadow->bytes)
    return shadow;
  return ACCORD_OWNER(accord_tree_ceiling(tree, (uintptr_t)start), Shadow, by_host);
}

// Each step searches afresh from an address, so the visitor may change the tree.
size_t accord_shadow_each_twin(const char *start, size_t bytes, ShadowVisitor *visit,
                               void *context) {
  const char *end = start + bytes;
  size_t count = 0;
  for (int i = 0; i < host_tree_count; i++)
    for (const char *next = start; by_host[i] && next < end; count++) {
      Shadow *shadow = twin_from(by_host[i], next);
      if (!shadow || shadow->host_start >= end)
        break;
      const char *first = MAX(next, shadow->host_start);
      next = shadow->host_start + shadow->bytes;
      if (visit)
        visit(shadow, first - shadow->host_start, MIN(next, end) - first, context);
    }
  return count;
}

static void keep_if_mapped(Shadow *shadow, size_t offset, size_t bytes, void *found) {
  (void)offset, (void)bytes;
  if (shadow->kind == SHADOW_MAPPED)
    *(Shadow **)found = shadow;
}

Shadow *accord_shadow_mapped_from(const char *start, size_t bytes) {
  Shadow *found = NULL;
  accord_shadow_each_twin(start, bytes, keep_if_mapped, &found);
  return found;
}

static void drop_ghost(Shadow *shadow, size_t offset, size_t bytes, void *context) {
  (void)offset, (void)bytes, (void)context;
  if (shadow->kind == SHADOW_GHOST)
    accord_shadow_remove(shadow);
}

Shadow *accord_shadow_add_ghost(char *host, size_t bytes, State state, const AccordCause *cause) {
  accord_shadow_each_twin(host, bytes, drop_ghost, NULL);
  Shadow *ghost = make_shadow(SHADOW_GHOST, bytes, cause);
  add_twin(ghost, host, 0);
  memset(ghost->marks, state, bytes);
  memcpy(ghost->snapshot, host, bytes);
  ghost->is_consumed = true;
  accord_watch(host, bytes, ACCORD_WATCH_READS);
  return ghost;
}

void accord_shadow_leave_ghost(Shadow *shadow) {
  assert(accord_lock_holds_all() && shadow->kind == SHADOW_MAPPED && shadow->host);
  accord_shadow_each_twin(shadow->host, shadow->bytes, drop_ghost, NULL);
  Shadow *ghost = accord_host_resize(NULL, sizeof *ghost);
  accord_tree_remove(host_tree(shadow), &shadow->by_host);
  memcpy(ghost, shadow, sizeof *ghost);
  ghost->kind = SHADOW_GHOST;
  ghost->address = NULL;
  ghost->mapping = NULL;
  ghost->chunks = NULL;
  ghost->cells = NULL;
  ghost->uses = NULL;
  accord_tree_insert(host_tree(ghost), &ghost->by_host, (uintptr_t)ghost->host);
  shadow->host_start = shadow->snapshot = NULL;
  shadow->marks = NULL;
  shadow->writers = NULL;
}

void accord_shadow_watch(Shadow *shadow) {
  if (shadow->host && !shadow->is_watched)
    accord_watch(shadow->host, shadow->bytes, WATCH_BOTH);
  shadow->is_watched = shadow->is_watched_ever = true;
}

static bool is_same_actor(const Actor *first, const Actor *second) {
  return first->site == second->site && first->is_on_host == second->is_on_host &&
         (first->site ||
          (first->cause.site == second->cause.site && first->cause.caller == second->cause.caller));
}

// Host threads search without the lock. A writer is stored before the count covers it.
uint8_t accord_shadow_writer(Shadow *shadow, const Actor *actor) {
  static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
  uint32_t count = shadow->writer_count;
  for (uint32_t number = count; number; number--)
    if (is_same_actor(&shadow->writers[number - 1], actor))
      return number << STATE_BITS;
  if (count == MOST_WRITERS)
    return 0;
  uint32_t number = 0;
  pthread_mutex_lock(&adding);
  count = shadow->writer_count;
  if (count < MOST_WRITERS) {
    shadow->writers[count] = *actor;
    shadow->writer_count = number = count + 1;
  }
  pthread_mutex_unlock(&adding);
  return number << STATE_BITS;
}

const Actor *accord_shadow_writer_at(const Shadow *shadow, size_t offset) {
  uint32_t number = shadow->marks[offset] >> STATE_BITS;
  if (!number || number > shadow->writer_count)
    return NULL;
  return &shadow->writers[number - 1];
}

bool accord_is_junk(const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if ((uint8_t)bytes[i] != ACCORD_CHECK_JUNK)
      return false;
  return true;
}
