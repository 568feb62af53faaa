// Indexes mappings by host address, device address and origin.
#include "runtime/data/present.h"

#include "runtime/explanations/fail.h"

#include <assert.h>

static bool is_biased(const AccordMapping *mapping) {
  return mapping->origin < mapping->start || mapping->origin >= mapping->end;
}

static bool holds_byte(const AccordMapping *mapping, const char *host) {
  return mapping && mapping->start <= host && host < mapping->end;
}

static bool holds_address(const AccordMapping *mapping, const char *address) {
  return mapping &&
         (uintptr_t)address - (uintptr_t)mapping->address < (size_t)(mapping->end - mapping->start);
}

static bool is_in_gap(struct AccordGap gap, const void *host) {
  return (uintptr_t)host - gap.start < gap.bytes;
}

static void note_gap(AccordPresent *present, const AccordMapping *before, const void *host) {
  const AccordNode *after = accord_tree_ceiling(present->by_host, (uintptr_t)host);
  uintptr_t start = before ? (uintptr_t)before->end : 0;
  present->gaps[1] = present->gaps[0];
  present->gaps[0] = (struct AccordGap){start, (after ? after->key : UINTPTR_MAX) - start};
}

// Neither cache can mislead. A cached mapping is used only if it holds the byte now, and a record
// that has been removed holds none. Only an insertion can fill a gap, and it forgets them all.
AccordMapping *accord_present_find(AccordPresent *present, const void *host) {
  if (is_in_gap(present->gaps[0], host) || is_in_gap(present->gaps[1], host))
    return NULL;
  size_t slot = ((uintptr_t)host * 0x9E3779B97F4A7C15U >> 56) % ACCORD_CACHED_MAPPINGS;
  if (holds_byte(present->cache[slot], host))
    return present->cache[slot];
  AccordNode *node = accord_tree_floor(present->by_host, (uintptr_t)host);
  AccordMapping *mapping = ACCORD_OWNER(node, AccordMapping, by_host);
  if (!holds_byte(mapping, host)) {
    note_gap(present, mapping, host);
    return NULL;
  }
  present->cache[slot] = mapping;
  return mapping;
}

AccordMapping *accord_present_overlap(AccordPresent *present, const char *start, const char *end) {
  AccordMapping *mapping = accord_present_find(present, start);
  if (mapping)
    return mapping;
  AccordNode *node = accord_tree_ceiling(present->by_host, (uintptr_t)start);
  if (!node || node->key >= (uintptr_t)end)
    return NULL;
  return ACCORD_OWNER(node, AccordMapping, by_host);
}

AccordMapping *accord_present_next(AccordPresent *present, const AccordMapping *mapping) {
  AccordNode *node = accord_tree_ceiling(present->by_host, mapping ? (uintptr_t)mapping->end : 0);
  return ACCORD_OWNER(node, AccordMapping, by_host);
}

AccordMapping *accord_present_with_origin(AccordPresent *present, const void *origin) {
  AccordNode *node = accord_tree_find(present->by_origin, (uintptr_t)origin);
  return ACCORD_OWNER(node, AccordMapping, by_origin);
}

// The same address may be the origin of one section and lie in or just past a neighbour. An origin
// is the surest sign, and the byte before the least sure.
AccordMapping *accord_present_for_pointer(AccordPresent *present, const void *pointer) {
  AccordMapping *holding = accord_present_find(present, pointer);
  if (holding && holding->origin == pointer)
    return holding;
  AccordMapping *biased = accord_present_with_origin(present, pointer);
  if (biased)
    return biased;
  if (holding || !pointer)
    return holding;
  return accord_present_find(present, (const char *)pointer - 1);
}

AccordMapping *accord_present_at_address(AccordPresent *present, const void *address) {
  AccordNode *node = accord_tree_floor(present->by_address, (uintptr_t)address);
  AccordMapping *mapping = ACCORD_OWNER(node, AccordMapping, by_address);
  return holds_address(mapping, address) ? mapping : NULL;
}

const AccordPastMapping *accord_present_past(const AccordPresent *present, const void *byte) {
  for (uint64_t age = 1; age <= present->past_count && age <= ACCORD_PAST_MAPPINGS; age++) {
    const AccordPastMapping *past =
        &present->past[(present->past_count - age) % ACCORD_PAST_MAPPINGS];
    if (holds_byte(&past->mapping, byte) || holds_address(&past->mapping, byte))
      return past;
  }
  return NULL;
}

AccordMapping *accord_present_insert(AccordPresent *present, const AccordMapping *model) {
  AccordMapping *mapping = present->spare;
  assert(!mapping || !mapping->serial);
  if (mapping)
    present->spare = mapping->next_spare;
  else
    mapping = accord_host_allocate(sizeof *mapping);
  *mapping = *model;
  mapping->serial = ++present->made_count;
  present->count++;
  present->gaps[0] = present->gaps[1] = (struct AccordGap){0};
  accord_tree_insert(&present->by_host, &mapping->by_host, (uintptr_t)mapping->start);
  accord_tree_insert(&present->by_address, &mapping->by_address, (uintptr_t)mapping->address);
  if (is_biased(mapping))
    accord_tree_insert(&present->by_origin, &mapping->by_origin, (uintptr_t)mapping->origin);
  return mapping;
}

void accord_present_readdress(AccordPresent *present, AccordMapping *mapping, char *address) {
  accord_tree_remove(&present->by_address, &mapping->by_address);
  mapping->address = address;
  accord_tree_insert(&present->by_address, &mapping->by_address, (uintptr_t)address);
}

void accord_present_remove(AccordPresent *present, AccordMapping *mapping,
                           const AccordCause *remover) {
  assert(!mapping->attachments && !mapping->home);
  accord_tree_remove(&present->by_host, &mapping->by_host);
  accord_tree_remove(&present->by_address, &mapping->by_address);
  if (is_biased(mapping))
    accord_tree_remove(&present->by_origin, &mapping->by_origin);
  present->count--;
  assert(!present->count == !present->by_host && !present->count == !present->by_address);
  present->past[present->past_count++ % ACCORD_PAST_MAPPINGS] =
      (AccordPastMapping){*mapping, *remover};
  *mapping = (AccordMapping){.next_spare = present->spare};
  present->spare = mapping;
}
