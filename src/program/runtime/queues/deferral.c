// Puts off the waits of synchronous constructs, for as long as the host cannot tell.
#include "runtime/queues/deferral.h"

#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/registry.h"
#include "runtime/tools/tools.h"

enum { PAGE_BYTES = 4096, MOST_BYTES_ASKED = 8 * PAGE_BYTES, REMEMBERED_ADDRESSES = 1021 };

static _Thread_local struct {
  bool is_allowed;
  AccordRequest request; // whose wait was skipped, if it has a queue
  uint64_t stretch;      // counts the times that it became allowed
} deferral;

// Addresses that no kernel can reach. It takes a call to change that, and every call resumes first,
// so what was learned in this stretch still holds. Only a program's first thread ever defers.
static struct {
  const char *address;
  uint64_t stretch;
} unreachable[REMEMBERED_ADDRESSES];

// Where managed memory cannot be shared with a running kernel, the runtime's own reads would trap.
extern int cudaMallocManaged(void) __attribute__((weak, visibility("default")));
extern int cuMemAllocManaged(void) __attribute__((weak, visibility("default")));

void accord_defer_waits(void) {
  deferral.stretch += !deferral.is_allowed;
  deferral.is_allowed = !cudaMallocManaged && !cuMemAllocManaged &&
                        !accord_registry_shares_heap() && !accord_registry_is_checked() &&
                        !accord_callbacks_exist();
}

static void catch_up(void) {
  AccordRequest request = deferral.request;
  deferral.request.queue = NULL;
  if (request.queue && request.device->is_started && !accord_is_failing &&
      accord_queue_is_busy(request.queue))
    accord_queue_wait(request.queue, &request.cause);
}

void accord_resume_waits(void) {
  deferral.is_allowed = false;
  catch_up();
}

void accord_deferral_switch(const AccordQueue *queue) {
  if (deferral.request.queue != queue)
    catch_up();
}

// Transfers and output reach the host, and another thread may use another queue at any time.
bool accord_deferral_takes(const AccordRequest *request) {
  const AccordQueue *queue = request->queue;
  if (!deferral.is_allowed || queue->completed < queue->last_transfer || queue->prints ||
      accord_device_is_contended())
    return false;
  deferral.request = *request;
  return true;
}

// The driver knows all pinned, registered and managed memory, however a kernel came by its address.
static bool is_reachable(AccordDevice *device, const char *address) {
  size_t slot = (uintptr_t)address % REMEMBERED_ADDRESSES;
  if (unreachable[slot].address == address && unreachable[slot].stretch == deferral.stretch)
    return false;
  if (device->operations->reaches(device, address))
    return true;
  unreachable[slot].address = address;
  unreachable[slot].stretch = deferral.stretch;
  return false;
}

// The bytes are of one object. This relies on no program registering less than a page from the
// middle of one.
void accord_await_access(const void *address, int64_t bytes) {
  AccordDevice *device = deferral.request.device;
  if (!deferral.request.queue || !device->operations->reaches || !device->is_started || bytes < 1)
    return;
  const char *first = address;
  bool can_tell = bytes > MOST_BYTES_ASKED || is_reachable(device, first + bytes - 1);
  for (int64_t offset = 0; offset < bytes && !can_tell; offset += PAGE_BYTES)
    can_tell = is_reachable(device, first + offset);
  if (can_tell)
    accord_resume_waits();
}

void accord_deferral_enter(const AccordConstruct *construct) {
  for (int i = 0; deferral.request.queue && i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->operand->flags & ACCORD_OPERAND_RESULT)
      accord_await_access(item->section.start, item->section.end - item->section.start);
  }
}

// Some GPUs can use all of the host's memory, which the driver does not track. A program gets at
// that by giving a host address for a device's.
static bool is_lent_by_host(AccordDevice *device, const AccordItem *item) {
  const void *address = item->action == ACCORD_DEVICEPTR ? item->origin : NULL;
  if (item->mapping && !item->mapping->block)
    address = item->mapping->address;
  if (!address)
    return false;
  accord_device_lock(device);
  bool is_lent = !device->operations->is_device_address(device, address);
  accord_device_unlock(device);
  return is_lent;
}

// The host is about to read a staged result.
void accord_deferral_leave(const AccordConstruct *construct) {
  for (int i = 0; deferral.is_allowed && i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->stage || is_lent_by_host(construct->request.device, item))
      accord_resume_waits();
  }
}
