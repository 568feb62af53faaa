// Puts off the waits of synchronous constructs, for as long as the host cannot tell.
//
// The compiler allows it over a stretch of code in which the host only computes, runs constructs,
// and asks before it touches memory that is not its own, calls a function or returns. What is left
// to see to here is what a construct could reveal, and a wait is put off only if:
//
// - No transfer is pending and no kernel prints, so the queued work changes only memory that
//   kernels can reach. An access to such memory, or to a staged result, makes up the wait.
// - Later work goes to the same queue, which keeps the order. Any other makes up the wait.
// - No other thread uses OpenACC, and neither the checker nor a callback relies on the waits.
//
// So at most one wait is owed, and making it up covers all that were skipped before it.
//
// Over the same stretch a device may hold work back, on any one queue, to launch it together. The
// host is then not waiting for it, nor has it more than a little to do meanwhile.
#include "runtime/queues/deferral.h"

#include "abi/machine.h"
#include "runtime/choice.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/registry.h"
#include "runtime/tools/callbacks.h"
#include "runtime/tools/tools.h"

#include <string.h>

enum { MOST_BYTES_ASKED = 8 * ACCORD_PAGE_BYTES, REMEMBERED_ADDRESSES = 1021 };

// A host that is busy with work of its own does better to wait than to go on asking. The unit is a
// question that is answered from memory, and the most between two launches costs a few waits.
enum { COST_OF_ASKING_DRIVER = 32, MOST_COST = 1 << 14 };

_Thread_local AccordDeferral accord_deferral;

static _Thread_local struct {
  AccordRequest request; // whose wait was skipped, if it has a queue
  // Where work may be held back. The queue may have been closed since.
  AccordDevice *gathering_device;
  const AccordQueue *gathering_queue;
  uint64_t stretch; // counts the times that it became allowed
  int cost;         // of the questions since the last launch
} deferral;

// Addresses that no kernel can reach. It takes a call of the driver to change that, which resumes
// first, so what was learned in this stretch still holds. Only a program's first thread ever
// defers.
static struct {
  const char *address;
  uint64_t stretch;
} unreachable[REMEMBERED_ADDRESSES];

// Where managed memory cannot be shared with a running kernel, the runtime's own reads would trap.
extern int cudaMallocManaged(void) __attribute__((weak, visibility("default")));
extern int cuMemAllocManaged(void) __attribute__((weak, visibility("default")));

void accord_defer_waits(void) {
  accord_deferral.heir = NULL; // a callee that was not vigilant has left it
  deferral.cost = 0;
  deferral.stretch += !accord_deferral.is_allowed;
  accord_deferral.is_allowed = !cudaMallocManaged && !cuMemAllocManaged &&
                               !accord_registry_shares_heap() && !accord_registry_is_checked() &&
                               !accord_callbacks_exist();
}

bool accord_deferral_is_allowed(void) {
  return accord_deferral.is_allowed;
}

bool accord_deferral_lets_gather(const AccordQueue *queue) {
  if (!accord_deferral.is_allowed || accord_device_is_contended())
    return false;
  deferral.gathering_device = queue->device;
  deferral.gathering_queue = queue;
  return true;
}

static void release(void) {
  AccordDevice *device = deferral.gathering_device;
  deferral.gathering_device = NULL;
  if (device && device->is_started && !accord_is_failing)
    device->operations->release(device);
}

static void catch_up(void) {
  AccordRequest request = deferral.request;
  deferral.request.queue = NULL;
  if (request.queue && request.device->is_started && !accord_is_failing &&
      accord_queue_is_busy(request.queue))
    accord_queue_wait(request.queue, &request.cause);
}

void accord_resume_waits(void) {
  accord_deferral.is_allowed = false;
  release();
  catch_up();
}

void accord_deferral_switch(const AccordQueue *queue) {
  if (deferral.gathering_queue != queue)
    release();
  if (deferral.request.queue != queue)
    catch_up();
}

static bool may_defer(const AccordQueue *queue) {
  return accord_deferral.is_allowed && queue->completed >= queue->last_transfer && !queue->prints &&
         !accord_device_is_contended();
}

void accord_queue_settle(const AccordRequest *request) {
  AccordQueue *queue = request->queue;
  if (queue->number != acc_async_sync || !accord_queue_is_busy(queue))
    return;
  if (may_defer(queue))
    deferral.request = *request;
  else
    accord_queue_wait(queue, &request->cause);
}

// The driver knows all pinned, registered and managed memory, however a kernel came by its address.
static bool is_reachable(AccordDevice *device, const char *address) {
  size_t slot = (uintptr_t)address % REMEMBERED_ADDRESSES;
  if (unreachable[slot].address == address && unreachable[slot].stretch == deferral.stretch)
    return false;
  deferral.cost += COST_OF_ASKING_DRIVER;
  if (device->operations->reaches(device, address))
    return true;
  unreachable[slot].address = address;
  unreachable[slot].stretch = deferral.stretch;
  return false;
}

// The bytes are of one object. This relies on no program registering less than a page from the
// middle of one.
static bool can_tell_by(const char *first, int64_t bytes) {
  AccordDevice *device = deferral.request.device;
  if (!deferral.request.queue || !device->operations->reaches || !device->is_started || bytes < 1)
    return false;
  bool can_tell = bytes > MOST_BYTES_ASKED || is_reachable(device, first + bytes - 1);
  for (int64_t offset = 0; offset < bytes && !can_tell; offset += ACCORD_PAGE_BYTES)
    can_tell = is_reachable(device, first + offset);
  return can_tell;
}

static bool has_asked_enough(void) {
  return accord_deferral.is_allowed && ++deferral.cost > MOST_COST;
}

void accord_await_access(const void *address, int64_t bytes) {
  if (can_tell_by(address, bytes) || has_asked_enough())
    accord_resume_waits();
}

// Accord's own libraries cannot be given the mark, so their vigilant functions lie together.
extern const char vigilant_start[] __asm__("__start_" ACCORD_VIGILANT_SECTION)
    __attribute__((weak));
extern const char vigilant_end[] __asm__("__stop_" ACCORD_VIGILANT_SECTION) __attribute__((weak));

static bool is_vigilant(const char *function) {
  if (accord_extent_holds((AccordExtent){(uintptr_t)vigilant_start, (uintptr_t)vigilant_end},
                          function))
    return true;
  return (uintptr_t)function % ACCORD_MARK_ALIGNMENT == ACCORD_MARK_BYTES &&
         !memcmp(function - ACCORD_MARK_BYTES, ACCORD_VIGILANT_MARK, ACCORD_MARK_BYTES);
}

// With nothing outstanding, to resume spares the code that follows its questions.
void accord_pass_waits(const void *function) {
  bool is_outstanding = deferral.request.queue || deferral.gathering_device;
  if (!is_outstanding || !is_vigilant(function) || has_asked_enough())
    accord_resume_waits();
}
