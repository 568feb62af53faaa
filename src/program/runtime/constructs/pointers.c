// Works out what a pointer that device code has set means to the host, and to later constructs.
#include "runtime/constructs/pointers.h"

#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <string.h>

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
  if (mapping)
    return accord_mapping_host(mapping, address);
  return found;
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
  if (own)
    value[0] = own;
  memcpy(host, (void *)value, bytes);
  if (!holding)
    return;
  size_t attached_bytes = is_descriptor ? accord_descriptor_bytes((void *)host) : bytes;
  attach_again(request, holding, host, attached_bytes, address);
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

static bool is_implicit_pointer_variable(const AccordItem *item) {
  return item->is_implicit && item->is_pointer && item->holder && !item->is_descriptor;
}

void accord_pointers_fetch(AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++) {
    AccordItem *item = &construct->operands.items[i];
    if (!is_implicit_pointer_variable(item))
      continue;
    const AccordMapping *holding =
        accord_present_find(&construct->request.device->present, item->holder);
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
