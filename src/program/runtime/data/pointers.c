// Follows pointers between the two sides: where one may lead, and what one that device code has set
// means to the host.
#include "runtime/data/pointers.h"

#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <string.h>

// ---- Where a pointer may lead ----

typedef struct Bytes {
  const char *start, *end;
} Bytes;

static bool meets(Bytes scalar, const char *start, const char *end) {
  return start < scalar.end && scalar.start < end;
}

// The mapping of the scalar is the one that the pointer is translated by; with no pointer, any.
static bool shares_mapping(AccordDevice *device, Bytes scalar, const char *pointer) {
  accord_device_lock(device);
  const AccordMapping *mapping = accord_present_find(&device->present, scalar.start);
  bool is_shared =
      mapping && (!pointer || mapping == accord_present_for_pointer(&device->present, pointer));
  accord_device_unlock(device);
  return is_shared;
}

// A construct uses no more of what a pointer leads to than the section that a clause gives it.
static const AccordItem *section_for(const AccordConstruct *scope, const AccordItem *item,
                                     Bytes scalar) {
  const AccordItem *found = NULL;
  for (int i = 0; i < scope->operands.count; i++) {
    const AccordItem *other = &scope->operands.items[i];
    if (other->origin == item->origin && !other->is_pointer &&
        accord_section_span(&other->section) &&
        (!found || meets(scalar, other->section.start, other->section.end)))
      found = other;
  }
  return found;
}

static bool is_in_operand(const AccordConstruct *construct, Bytes scalar) {
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordSection *section = &accord_construct_item(construct, i)->section;
    if (meets(scalar, section->start, section->end))
      return true;
  }
  return false;
}

int32_t accord_is_reached(AccordConstruct *construct, int32_t operand, const void *address,
                          int64_t bytes, int32_t is_named) {
  Bytes scalar = {address, (const char *)address + bytes};
  const AccordItem *item = operand < 0 ? NULL : &construct->operands.items[operand];
  if (!address || (item && !item->origin))
    return false;
  const AccordItem *sized = item && accord_section_span(&item->section) ? item : NULL;
  if (item && !sized)
    sized = section_for(construct, item, scalar);
  for (const AccordConstruct *scope = accord_construct_innermost(); item && !sized && scope;
       scope = scope->outer)
    sized = section_for(scope, item, scalar);
  if (sized)
    return meets(scalar, sized->section.start, sized->section.end);
  if (item && (is_named || meets(scalar, item->origin - 1, item->origin + 1)))
    return meets(scalar, item->origin - 1, item->origin + 1);
  accord_construct_prepare(construct);
  if (!construct->request.queue || accord_is_failing || accord_heap_is_managed(address))
    return true;
  return is_in_operand(construct, scalar) ||
         shares_mapping(construct->request.device, scalar, item ? item->origin : NULL);
}

// ---- What device code has set ----

// The host's address for one that the construct has made from its operands, or null.
static char *host_address(const AccordConstruct *construct, const char *holder, char *address) {
  char *found = NULL;
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    size_t offset = address - item->translated - (item->section.start - item->origin);
    if (address == item->translated && (item->mapping || item->holder == holder))
      return item->origin;
    if ((item->mapping || item->stage) && offset <= accord_section_span(&item->section) &&
        (!found || offset < accord_section_span(&item->section)))
      found = item->section.start + offset;
  }
  const AccordMapping *mapping =
      accord_present_at_address(&construct->request.device->present, address);
  return mapping ? mapping->start + (address - mapping->address) : found;
}

static bool is_unchanged(const AccordConstruct *construct, const char *host, char **value,
                         size_t bytes) {
  bool is_same = !memcmp(host, (void *)value, sizeof *value);
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->is_implicit && item->holder == host)
      is_same = item->translated == value[0];
  }
  return is_same && !memcmp(host + sizeof *value, (void *)(value + 1), bytes - sizeof *value);
}

static void attach_again(const AccordRequest *request, const AccordMapping *holding, char *host,
                         size_t bytes, const char *address) {
  const AccordAttachment *old = accord_data_attachment(holding, host);
  int64_t count = old ? old->count : 1;
  AccordPresent *present = &request->device->present;
  const AccordMapping *target = accord_present_at_address(present, address);
  if (!target && address)
    target = accord_present_for_pointer(present, *(char **)host);
  if (accord_data_attach(request, host, bytes, target))
    accord_data_attachment(holding, host)->count = count;
}

// A pointer with a device copy of its own holds a device address there, as any other value.
static void store_on_device(const AccordRequest *request, AccordMapping *holding, char *host,
                            char *address) {
  accord_data_detach(request, host, true);
  accord_queue_write(request, accord_mapping_translate(holding, host), (void *)&address,
                     sizeof address);
  holding->holds_device_pointer = request->device->present.has_device_pointers = true;
}

static void store(const AccordConstruct *construct, char *host, char **value, size_t bytes,
                  bool if_present) {
  const AccordRequest *request = &construct->request;
  AccordMapping *holding = accord_present_find(&request->device->present, host);
  char *address = value[0], *own = address ? host_address(construct, host, address) : NULL;
  bool is_descriptor = bytes > sizeof address;
  if ((if_present && !holding) || is_unchanged(construct, host, value, bytes))
    return;
  if (holding && !is_descriptor && !(own && accord_data_attachment(holding, host))) {
    store_on_device(request, holding, host, address);
    return;
  }
  if (is_descriptor && address && !own && !accord_heap_is_managed(address) &&
      ((AccordDescriptor *)value)->attribute == ACCORD_DESCRIPTOR_ALLOCATABLE)
    accord_fail(&request->cause, acc_error_other,
                "the construct leaves an array allocated in device memory, which the host cannot "
                "use; allocate it before the construct, or deallocate it inside");
  value[0] = own ? own : address;
  memcpy(host, (void *)value, bytes);
  if (holding)
    attach_again(request, holding, host,
                 is_descriptor ? accord_descriptor_bytes((void *)host) : bytes, address);
}

void accord_store_pointer(AccordConstruct *construct, void *host, const void *value, int64_t bytes,
                          int32_t if_present) {
  if (!construct->request.queue && !if_present)
    memcpy(host, value, bytes);
  if (!construct->request.queue || accord_is_failing)
    return;
  char *copy[bytes / sizeof(char *)];
  memcpy((void *)copy, value, bytes);
  accord_device_lock(construct->request.device);
  store(construct, host, copy, bytes, if_present);
  accord_device_unlock(construct->request.device);
}

void accord_pointers_fetch(AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    const AccordMapping *holding =
        item->is_implicit && item->is_pointer && item->holder && !item->is_descriptor
            ? accord_present_find(&construct->request.device->present, item->holder)
            : NULL;
    if (!holding || !holding->holds_device_pointer || accord_data_attachment(holding, item->holder))
      continue;
    char *address;
    accord_read_device(construct, accord_mapping_translate(holding, item->holder), (void *)&address,
                       sizeof address);
    if (address != item->origin) {
      item->translated = address;
      item->is_done = true;
      item->origin = NULL;
      accord_section_set(&item->section, NULL, 0);
    }
  }
}
