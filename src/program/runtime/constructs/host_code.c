// Gives a construct's host code its temporaries, and reads and writes device memory for it.
#include "runtime/constructs/host_code.h"

#include "runtime/lifetime.h"
#include "runtime/memory/retired.h"
#include "runtime/registry.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

void accord_finish(AccordConstruct *construct) {
  if (accord_host_code_has_device(construct) && accord_queue_is_busy(construct->request.queue))
    accord_queue_wait(construct->request.queue, &construct->request.cause);
}

// The device's copy of an attached descriptor is what the runtime last wrote there, since transfers
// of the mapping pass it by. Only device code could change it, or a program that has the address.
static bool read_attached(AccordPresent *present, const char *device, void *value, size_t bytes) {
  const AccordMapping *mapping = accord_present_at_address(present, device);
  if (!mapping || mapping->is_lent || !mapping->block || accord_registry_sets_descriptors())
    return false;
  uintptr_t host = (uintptr_t)accord_mapping_host(mapping, device);
  AccordNode *node = accord_tree_floor(mapping->attachments, host);
  const AccordAttachment *attachment = ACCORD_OWNER(node, AccordAttachment, node);
  if (!node || attachment->bytes < sizeof(AccordDescriptor) ||
      host + bytes > node->key + attachment->bytes)
    return false;
  memcpy(value, (const char *)attachment->image + (host - node->key), bytes);
  return true;
}

void accord_read_device(AccordConstruct *construct, const void *device, void *value,
                        int64_t bytes) {
  if (!construct->request.queue)
    memcpy(value, device, bytes);
  if (!accord_host_code_has_device(construct))
    return;
  accord_device_lock(construct->request.device);
  bool is_known = read_attached(&construct->request.device->present, device, value, bytes);
  if (!is_known)
    accord_queue_copy(&construct->request, ACCORD_DOWNLOAD, value, device, bytes);
  accord_device_unlock(construct->request.device);
  if (!is_known)
    accord_finish(construct);
}

static void *find_on_host(const AccordConstruct *construct, const char *device, int64_t bytes) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordMapping *mapping = construct->operands.items[i].mapping;
    if (mapping && device >= mapping->address &&
        device - mapping->address <= mapping->end - mapping->start - bytes)
      return accord_mapping_host(mapping, device);
  }
  return NULL;
}

// A mapping may outlive the host's memory. The system then refuses, where a load would trap.
int64_t accord_guess_device(const AccordConstruct *construct, void *device, int64_t bytes,
                            int32_t is_variable) {
  int64_t value = 0;
  if (!construct->is_entered)
    return value;
  void *host = construct->request.queue ? find_on_host(construct, device, bytes) : device;
  if (host && (is_variable || !construct->request.queue))
    memcpy(&value, host, bytes);
  else if (host)
    process_vm_readv(getpid(), &(struct iovec){&value, bytes}, 1, &(struct iovec){host, bytes}, 1,
                     0);
  return value;
}

void accord_write_device(AccordConstruct *construct, void *device, const void *value,
                         int64_t bytes) {
  if (!construct->request.queue)
    memcpy(device, value, bytes);
  if (!accord_host_code_has_device(construct))
    return;
  accord_device_lock(construct->request.device);
  accord_queue_write(&construct->request, device, value, bytes);
  accord_device_unlock(construct->request.device);
}

static bool is_staged(const AccordConstruct *construct, const char *device) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->stage && (size_t)(device - item->stage->address) < item->section.run_bytes)
      return true;
  }
  return false;
}

void accord_write_result(AccordConstruct *construct, void *device, const void *value,
                         int64_t bytes) {
  if (is_staged(construct, device))
    memcpy(device, value, bytes);
  else
    accord_write_device(construct, device, value, bytes);
}

// On the host's memory, a block has no pool.
static AccordBlock *take(AccordConstruct *construct, bool is_visible, int64_t bytes) {
  accord_construct_prepare(construct);
  size_t size = MAX(bytes, 0);
  if (!accord_host_code_has_device(construct)) {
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
  } else if (accord_host_code_has_device(construct)) {
    accord_device_lock(construct->request.device);
    accord_memory_give(&construct->request, block);
    accord_device_unlock(construct->request.device);
  }
}

static void *add_temporary(AccordConstruct *construct, bool is_visible, int64_t bytes) {
  AccordBlock *block = take(construct, is_visible, bytes);
  block->next = construct->temporaries;
  construct->temporaries = block;
  return block->address;
}

void *accord_temporary(AccordConstruct *construct, int64_t bytes) {
  return add_temporary(construct, false, bytes);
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
  return add_temporary(construct, true, bytes);
}

void accord_host_code_drop_memory(AccordConstruct *construct) {
  while (construct->temporaries)
    accord_drop_temporary(construct, construct->temporaries->address);
}
