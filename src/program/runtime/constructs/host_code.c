// Serves the host code that runs between the kernels of a construct.
#include "runtime/constructs/construct.h"
#include "runtime/constructs/margins.h"
#include "runtime/data/declare.h"
#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/retired.h"

#include <stdlib.h>
#include <string.h>

static bool has_device_memory(const AccordConstruct *construct) {
  return construct->request.queue && !accord_is_failing;
}

void accord_finish(AccordConstruct *construct) {
  if (has_device_memory(construct) && accord_queue_is_busy(construct->request.queue))
    accord_queue_wait(construct->request.queue, &construct->request.cause);
}

void accord_read_device(AccordConstruct *construct, const void *device, void *value,
                        int64_t bytes) {
  if (!construct->request.queue)
    memcpy(value, device, bytes);
  if (!has_device_memory(construct))
    return;
  accord_device_lock(construct->request.device);
  accord_queue_copy(&construct->request, ACCORD_DOWNLOAD, value, device, bytes);
  accord_device_unlock(construct->request.device);
  accord_finish(construct);
}

void accord_write_device(AccordConstruct *construct, void *device, const void *value,
                         int64_t bytes) {
  if (!construct->request.queue)
    memcpy(device, value, bytes);
  if (!has_device_memory(construct))
    return;
  accord_device_lock(construct->request.device);
  accord_queue_write(&construct->request, device, value, bytes);
  accord_device_unlock(construct->request.device);
}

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
  if (!has_device_memory(construct))
    return NULL;
  AccordDevice *device = construct->request.device;
  const AccordQueue *queue = construct->request.queue;
  accord_device_lock(device);
  if (!construct->is_entered)
    accord_declare_refresh(device);
  const AccordMapping *mapping = accord_present_find(&device->present, host);
  char *address = mapping && accord_mapping_holds(mapping, host, host + bytes)
                      ? accord_mapping_translate(mapping, host)
                      : staged_copy(construct, host);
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
  if (!has_device_memory(construct))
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

// On the host's memory, a block has no pool.
static AccordBlock *take(AccordConstruct *construct, bool is_visible, int64_t bytes) {
  accord_construct_prepare(construct);
  size_t size = bytes > 0 ? bytes : 0;
  if (!has_device_memory(construct)) {
    AccordBlock *block = accord_host_allocate(sizeof *block);
    block->address =
        aligned_alloc(ACCORD_TEMPORARY_ALIGNMENT, (size | (ACCORD_TEMPORARY_ALIGNMENT - 1)) + 1);
    if (!block->address)
      accord_fail(&construct->request.cause, acc_error_out_of_memory,
                  "the host has no memory for a temporary of %zu bytes", size);
    return block;
  }
  AccordDevice *device = construct->request.device;
  accord_device_lock(device);
  AccordBlock *block = accord_memory_take(
      &construct->request, is_visible ? &device->visible_pool : &device->pool, size, "a temporary");
  accord_device_unlock(device);
  return block;
}

static void give(AccordConstruct *construct, AccordBlock *block) {
  if (!block->pool) {
    free(block->address);
    free(block);
  } else if (has_device_memory(construct)) {
    accord_device_lock(construct->request.device);
    accord_memory_give(&construct->request, block);
    accord_device_unlock(construct->request.device);
  }
}

void *accord_temporary(AccordConstruct *construct, int64_t bytes) {
  AccordBlock *block = take(construct, false, bytes);
  block->next = construct->temporaries;
  construct->temporaries = block;
  return block->address;
}

void accord_drop_temporary(AccordConstruct *construct, void *device) {
  AccordBlock **link = &construct->temporaries;
  while (*link && (*link)->address != device)
    link = &(*link)->next;
  AccordBlock *block = *link;
  if (block) {
    *link = block->next;
    give(construct, block);
  }
}

void *accord_results(AccordConstruct *construct, int64_t bytes) {
  if (construct->results)
    give(construct, construct->results);
  construct->results = take(construct, true, bytes);
  return construct->results->address;
}

void accord_construct_drop_memory(AccordConstruct *construct) {
  while (construct->temporaries)
    accord_drop_temporary(construct, construct->temporaries->address);
  if (construct->results)
    give(construct, construct->results);
  construct->results = NULL;
}

// Under acc_map_data, one block of the user's may hold several mappings.
int64_t accord_data_edge(const AccordConstruct *construct, int64_t pointer, int32_t is_end) {
  const AccordMapping *found = NULL;
  bool is_known = true;
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if ((int64_t)item->translated != pointer)
      continue;
    is_known &= item->mapping && item->mapping->block && !item->mapping->joint &&
                (!found || found == item->mapping);
    found = item->mapping;
  }
  if (!found || !is_known)
    return is_end ? INT64_MAX : INT64_MIN;
  return (int64_t)found->address + (is_end ? found->end - found->start : 0);
}
