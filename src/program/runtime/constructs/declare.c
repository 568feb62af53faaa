// Maps declared data when a device is first used, and keeps allocatables in step with the host.
#include "runtime/constructs/declare.h"

#include "runtime/constructs/clauses.h"
#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/deferral.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Declaration {
  uint64_t serial;
  const AccordSite *site;
  AccordItem item;
  struct Declaration *next;
} Declaration;

// A declared allocatable or pointer on one device.
typedef struct AccordFollower {
  AccordCause cause;
  const AccordConstruct *owner; // null for a global
  AccordDescriptor *descriptor;
  AccordMapping *mapping; // that it holds a reference to
  AccordMapping *next_mapping;
  bool has_changed;
  uint64_t mappings_seen; // a pointer that holds nothing looks for its target again after each
  struct AccordFollower *next;
  size_t bytes;
  char seen[]; // the descriptor when it was last looked at
} AccordFollower;

// Guards the list. It comes after a device's lock, and before the registry's.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Declaration *declarations, **last_link = &declarations;
static _Atomic uint64_t declaration_count;

void accord_declare_record(const AccordConstruct *construct) {
  pthread_mutex_lock(&lock);
  for (int i = 0; i < accord_construct_item_count(construct); i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    if (!accord_item_creates(item))
      continue;
    Declaration *declaration = accord_host_allocate(sizeof *declaration);
    *declaration = (Declaration){++declaration_count, construct->request.cause.site, *item, NULL};
    *last_link = declaration;
    last_link = &declaration->next;
  }
  pthread_mutex_unlock(&lock);
}

void accord_declare_forget(AccordExtent library) {
  pthread_mutex_lock(&lock);
  for (last_link = &declarations; *last_link;) {
    Declaration *declaration = *last_link;
    if (accord_extent_holds(library, declaration->site)) {
      *last_link = declaration->next;
      free(declaration);
    } else {
      last_link = &declaration->next;
    }
  }
  pthread_mutex_unlock(&lock);
}

// Enters a construct of this one item that is never left, and returns the mapping that it holds.
static AccordMapping *enter_item(AccordDevice *device, const AccordSite *site, AccordItem item) {
  AccordConstruct construct = {.request = {device, &device->synchronous, {.site = site}},
                               .operands = {&item, 1, 1}};
  accord_clauses_enter(&construct);
  accord_queue_settle(&construct.request);
  return item.is_held ? item.mapping : NULL;
}

static void let_go(AccordDevice *device, const AccordCause *cause, AccordMapping *mapping) {
  accord_data_let_go(mapping, ACCORD_STRUCTURED, false);
  if (accord_mapping_is_unused(mapping))
    accord_data_unmap(&(AccordRequest){device, &device->synchronous, *cause}, mapping);
}

static void add_follower(AccordDevice *device, const AccordSite *site, const AccordItem *item,
                         const AccordConstruct *owner) {
  size_t bytes = accord_descriptor_bytes((void *)item->holder);
  AccordFollower *follower = accord_host_allocate(sizeof *follower + bytes);
  *follower = (AccordFollower){.cause = {site, item->operand, NULL},
                               .owner = owner,
                               .descriptor = (void *)item->holder,
                               .next = device->followers,
                               .bytes = bytes};
  device->followers = follower;
}

// What stays mapped for as long as the declaration lasts: for an allocatable, its descriptor.
static AccordItem fixed_part(const AccordItem *item) {
  if (!item->is_descriptor)
    return *item;
  AccordItem part = {.operand = item->operand, .action = ACCORD_COPYIN, .origin = item->holder};
  accord_section_set(&part.section, item->holder, accord_descriptor_storage((void *)item->holder));
  return part;
}

static void apply_declarations(AccordDevice *device) {
  pthread_mutex_lock(&lock);
  for (const Declaration *next = declarations; next; next = next->next) {
    if (next->serial <= device->declarations_seen)
      continue;
    enter_item(device, next->site, fixed_part(&next->item));
    if (next->item.is_descriptor)
      add_follower(device, next->site, &next->item, NULL);
  }
  device->declarations_seen = declaration_count;
  pthread_mutex_unlock(&lock);
}

static bool is_pointer(const AccordFollower *follower) {
  return follower->descriptor->attribute == ACCORD_DESCRIPTOR_POINTER;
}

static AccordItem data_of(const AccordFollower *follower, AccordAction action) {
  AccordItem item = {.operand = follower->cause.operand,
                     .action = action,
                     .is_descriptor = true,
                     .holder = (char *)follower->descriptor,
                     .origin = follower->descriptor->base};
  if (item.origin)
    accord_section_describe(&item.section, follower->descriptor);
  return item;
}

// Flang ends what `allocate` gives a pointer with the complement of its address.
static bool owns_target(const AccordFollower *follower, const AccordSection *section) {
  if (!is_pointer(follower))
    return true;
  uintptr_t footer;
  size_t padded = (section->run_bytes + sizeof footer - 1) / sizeof footer * sizeof footer;
  return !section->rank && accord_host_read(&footer, section->start + padded, sizeof footer) &&
         footer == ~(uintptr_t)section->start;
}

// Data that has only moved from one declared variable to another keeps its device copy.
static void hold_moved_data(AccordDevice *device, AccordFollower *follower) {
  AccordItem item = data_of(follower, ACCORD_PRESENT);
  AccordMapping *mapping = accord_present_find(&device->present, item.section.start);
  bool is_same =
      mapping && mapping->start == item.section.start && mapping->end == item.section.end;
  follower->next_mapping = NULL;
  for (AccordFollower *other = device->followers; is_same && other; other = other->next)
    if (other->mapping == mapping)
      follower->next_mapping = mapping;
  if (follower->next_mapping)
    accord_data_hold(mapping, ACCORD_STRUCTURED);
}

static void drop_old_data(AccordDevice *device, AccordFollower *follower) {
  AccordRequest request = {device, &device->synchronous, follower->cause};
  AccordMapping *mapping = follower->mapping;
  // Kernels already queued read the descriptor that is about to change.
  if (accord_present_find(&device->present, follower->descriptor))
    accord_queue_drain(device);
  accord_data_detach(&request, (char *)follower->descriptor, true);
  accord_queue_settle(&request);
  // Deallocated memory loses its copy whatever `enter data` has added, unless a construct holds it.
  if (mapping && mapping->counts[ACCORD_STRUCTURED] == 1 && !is_pointer(follower))
    accord_data_let_go(mapping, ACCORD_DYNAMIC, true);
  if (mapping)
    let_go(device, &follower->cause, mapping);
  follower->mapping = follower->next_mapping;
}

static void attach_to_target(AccordDevice *device, AccordFollower *follower) {
  enter_item(device, follower->cause.site, data_of(follower, ACCORD_ATTACH));
  follower->mappings_seen = device->present.made_count;
}

static void take_new_data(AccordDevice *device, AccordFollower *follower) {
  // A pointer's target may have had values before the runtime saw it.
  AccordItem item =
      data_of(follower, is_pointer(follower) ? ACCORD_COPYIN : follower->cause.operand->action);
  const AccordSection *section = &item.section;
  memcpy(follower->seen, follower->descriptor, follower->bytes);
  follower->has_changed = false;
  bool is_borrowed = is_pointer(follower) &&
                     accord_present_overlap(&device->present, section->start, section->end);
  if (item.origin && !follower->mapping && !is_borrowed && owns_target(follower, section))
    follower->mapping = enter_item(device, follower->cause.site, item);
  else if (item.origin)
    attach_to_target(device, follower);
}

// Several variables may have changed since the last look, and one may now have the memory that
// another had. So data that has moved is held before any is dropped, and all old data is dropped
// before new data, which could overlap it, is mapped.
static void follow_changes(AccordDevice *device) {
  for (AccordFollower *follower = device->followers; follower; follower = follower->next)
    if (follower->has_changed)
      hold_moved_data(device, follower);
  for (AccordFollower *follower = device->followers; follower; follower = follower->next)
    if (follower->has_changed)
      drop_old_data(device, follower);
  for (AccordFollower *follower = device->followers; follower; follower = follower->next)
    if (follower->has_changed)
      take_new_data(device, follower);
}

void accord_declare_refresh(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  if (device->declarations_seen != declaration_count)
    apply_declarations(device);
  bool has_changed = false;
  for (AccordFollower *follower = device->followers; follower; follower = follower->next) {
    follower->has_changed = memcmp(follower->seen, follower->descriptor, follower->bytes) != 0;
    has_changed |= follower->has_changed;
    if (!follower->has_changed && !follower->mapping && follower->descriptor->base &&
        follower->mappings_seen != device->present.made_count)
      attach_to_target(device, follower);
  }
  if (has_changed)
    follow_changes(device);
}

void accord_declare_follow_locals(AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    if (!item->is_descriptor || !item->is_whole || item->action != ACCORD_CREATE ||
        !((AccordDescriptor *)item->holder)->attribute)
      continue;
    add_follower(construct->request.device, construct->request.cause.site, item, construct);
    item->is_done = true;
  }
}

static bool belongs_to(const AccordFollower *follower, const AccordConstruct *owner,
                       AccordExtent library) {
  if (owner)
    return follower->owner == owner;
  return accord_extent_holds(library, follower->cause.site);
}

// Drops those of the construct, or with none those that the library has declared.
static void drop_followers(AccordDevice *device, const AccordConstruct *owner,
                           AccordExtent library) {
  assert(accord_device_is_locked(device));
  for (AccordFollower **link = &device->followers; *link;) {
    AccordFollower *follower = *link;
    if (!belongs_to(follower, owner, library)) {
      link = &follower->next;
      continue;
    }
    *link = follower->next;
    if (follower->mapping)
      let_go(device, &follower->cause, follower->mapping);
    free(follower);
  }
}

void accord_declare_drop_locals(const AccordConstruct *construct) {
  drop_followers(construct->request.device, construct, (AccordExtent){0});
}

void accord_declare_undo(AccordDevice *device, AccordExtent library) {
  drop_followers(device, NULL, library);
  pthread_mutex_lock(&lock);
  for (const Declaration *next = declarations; next; next = next->next) {
    if (next->serial > device->declarations_seen || !accord_extent_holds(library, next->site))
      continue;
    AccordMapping *mapping =
        accord_present_find(&device->present, fixed_part(&next->item).section.start);
    if (mapping)
      let_go(device, &(AccordCause){0}, mapping);
  }
  pthread_mutex_unlock(&lock);
}

void accord_declare_reset(AccordDevice *device) {
  drop_followers(device, NULL, (AccordExtent){0, UINTPTR_MAX});
  device->declarations_seen = 0;
}
