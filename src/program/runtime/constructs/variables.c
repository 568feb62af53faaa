// Tells a construct's host code where a variable's value is: in the table, staged, or on the host.
#include "runtime/constructs/declare.h"
#include "runtime/constructs/host_code.h"
#include "runtime/constructs/margins.h"
#include "runtime/explanations/absence.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/registry.h"

#include <string.h>

static char *staged_copy(const AccordConstruct *construct, const char *host) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->stage && item->section.start <= host && host < item->section.end)
      return item->stage->address + (host - item->section.start);
  }
  return NULL;
}

// The scalar's device copy. With none, the host's own is ready for use.
static char *device_copy(AccordConstruct *construct, const char *host, int64_t bytes) {
  accord_construct_prepare(construct);
  if (!accord_host_code_has_device(construct))
    return NULL;
  AccordDevice *device = construct->request.device;
  const AccordQueue *queue = construct->request.queue;
  accord_device_lock(device);
  if (!construct->is_entered)
    accord_declare_refresh(device);
  const AccordMapping *mapping = accord_present_find(&device->present, host);
  bool is_present = mapping && accord_mapping_holds(mapping, host, host + bytes);
  char *address =
      is_present ? accord_mapping_translate(mapping, host) : staged_copy(construct, host);
  bool may_be_arriving = queue->completed < queue->last_download;
  accord_device_unlock(device);
  if (!address && (may_be_arriving || accord_heap_is_managed(host)))
    accord_finish(construct);
  return address;
}

void accord_fetch_scalar(AccordConstruct *construct, const void *host, void *value, int64_t bytes) {
  const char *address = device_copy(construct, host, bytes);
  if (address)
    accord_read_device(construct, address, value, bytes);
  else
    memmove(value, host, bytes);
}

void accord_store_scalar(AccordConstruct *construct, void *host, const void *value, int64_t bytes) {
  char *address = device_copy(construct, host, bytes);
  if (address)
    accord_write_device(construct, address, value, bytes);
  if (!address || accord_margins_swallow(construct, host))
    memmove(host, value, bytes);
}

// `extra` marks a derived type, or an allocator other than malloc.
int32_t accord_needs_new_length(AccordConstruct *construct, const void *descriptor, int64_t bytes) {
  const AccordDescriptor *string = descriptor;
  if (!string || string->attribute != ACCORD_DESCRIPTOR_ALLOCATABLE || string->extra ||
      (string->base && string->element_bytes == bytes))
    return false;
  return !string->base || !device_copy(construct, string->base, 1);
}

void *accord_translate_global(AccordConstruct *construct, const AccordGlobal *global) {
  if (!accord_host_code_has_device(construct))
    return global->host;
  AccordDevice *device = construct->request.device;
  accord_device_lock(device);
  void *address = accord_registry_translate_global(device, global);
  accord_device_unlock(device);
  if (!address)
    address = staged_copy(construct, global->host);
  if (!address)
    accord_fail_undeclared(construct->request.cause.site, global);
  return address;
}

int32_t accord_is_scattered(AccordConstruct *construct, void *host, int64_t bytes) {
  AccordDevice *device = construct->current;
  if (!device || !device->is_started || device->operations->shares_memory)
    return false;
  char *start = host;
  accord_device_lock(device);
  accord_declare_refresh(device);
  const AccordMapping *mapping = accord_present_overlap(&device->present, start, start + bytes);
  bool is_scattered = mapping && !accord_mapping_holds(mapping, start, start + bytes);
  accord_device_unlock(device);
  return is_scattered;
}

// The mapping of all operands with this translation, if its copy has a block to itself. Under
// acc_map_data, one block of the user's may hold several mappings.
static const AccordMapping *sole_mapping(const AccordConstruct *construct, int64_t pointer) {
  const AccordMapping *found = NULL;
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if ((int64_t)item->translated != pointer)
      continue;
    if (!item->mapping || !item->mapping->block || item->mapping->joint ||
        (found && found != item->mapping))
      return NULL;
    found = item->mapping;
  }
  return found;
}

int64_t accord_data_edge(const AccordConstruct *construct, int64_t pointer, int32_t is_end) {
  const AccordMapping *mapping = sole_mapping(construct, pointer);
  if (!mapping)
    return is_end ? INT64_MAX : INT64_MIN;
  return (int64_t)accord_mapping_translate(mapping, is_end ? mapping->end : mapping->start);
}
