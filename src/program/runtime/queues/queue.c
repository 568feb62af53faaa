// Numbers queues, gives them work, and keeps count of what has ended.
#include "runtime/queues/queue.h"

#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

// ---- Numbers ----

static _Thread_local int64_t default_number;

static void require_valid(int64_t argument, const AccordCause *cause) {
  if (argument < acc_async_default)
    accord_fail(cause, acc_error_invalid_async,
                "%ld is not a queue: use a number from 0, acc_async_noval or acc_async_sync",
                argument);
}

int64_t accord_queue_number(int64_t argument, const AccordCause *cause) {
  require_valid(argument, cause);
  if (argument == acc_async_sync || accord_settings()->synchronous ||
      accord_registry_is_synchronous())
    return acc_async_sync;
  if (argument == acc_async_default)
    return 0;
  return argument == acc_async_noval ? default_number : argument;
}

int64_t accord_queue_default(void) {
  return default_number;
}

void accord_queue_set_default(int64_t argument, const AccordCause *cause) {
  require_valid(argument, cause);
  if (argument != acc_async_noval)
    default_number = argument == acc_async_default ? 0 : argument;
}

AccordQueue *accord_queue_find(AccordDevice *device, int64_t number) {
  if (number == acc_async_sync)
    return &device->synchronous;
  return ACCORD_OWNER(accord_tree_find(device->queues, number), AccordQueue, node);
}

AccordQueue *accord_queue_get(AccordDevice *device, int64_t number) {
  assert(accord_device_is_locked(device));
  AccordQueue *queue = accord_queue_find(device, number);
  if (!queue) {
    assert(!device->operations->shares_memory);
    queue = accord_host_allocate(sizeof *queue);
    queue->device = device;
    queue->number = number;
    device->operations->open_queue(queue);
    accord_tree_insert(&device->queues, &queue->node, number);
  }
  return queue;
}

AccordQueue *accord_queue_next(AccordQueue *queue) {
  uintptr_t least = queue->number < 0 ? 0 : (uintptr_t)queue->number + 1;
  return ACCORD_OWNER(accord_tree_ceiling(queue->device->queues, least), AccordQueue, node);
}

// ---- Work ----

void accord_queue_transfer(AccordQueue *queue, const AccordTransfer *transfer) {
  assert(accord_device_is_locked(queue->device));
  AccordEventKind begin = ACCORD_EVENT_UPLOAD_BEGIN + 2 * transfer->direction;
  ACCORD_EMIT(begin, .cause = transfer->cause, .device = queue->device, .queue = queue,
              .transfer = transfer);
  queue->device->operations->transfer(queue, transfer);
  queue->last_transfer = ++queue->submitted;
  if (transfer->direction == ACCORD_DOWNLOAD)
    queue->last_download = queue->submitted;
  ACCORD_EMIT(begin + 1, .cause = transfer->cause, .device = queue->device, .queue = queue,
              .transfer = transfer);
}

void accord_queue_transfer_unheard(AccordQueue *queue, const AccordTransfer *transfer) {
  queue->device->operations->transfer(queue, transfer);
  queue->last_transfer = ++queue->submitted;
  accord_queue_drain(queue->device);
}

void accord_queue_copy(const AccordRequest *request, AccordDirection direction, void *to,
                       const void *from, size_t bytes) {
  if (bytes)
    accord_queue_transfer(request->queue, &(AccordTransfer){direction, false, to, from, bytes, 1,
                                                            bytes, request->cause});
}

void accord_queue_write(const AccordRequest *request, void *to, const void *value, size_t bytes) {
  if (bytes)
    accord_queue_transfer(request->queue, &(AccordTransfer){ACCORD_UPLOAD, true, to, value, bytes,
                                                            1, bytes, request->cause});
}

void accord_queue_zero(AccordQueue *queue, void *address, size_t bytes) {
  assert(accord_device_is_locked(queue->device));
  queue->device->operations->zero(queue, address, bytes);
  queue->submitted++;
}

// A wait for `queue` now brings the host the other's downloads and output, so it inherits them.
void accord_queue_join(AccordQueue *queue, AccordQueue *other, const AccordCause *cause) {
  assert(queue->device == other->device && accord_device_is_locked(queue->device));
  if (queue == other || other->number == acc_async_sync)
    return;
  queue->device->operations->join(queue, other);
  queue->submitted++;
  if (other->completed < other->last_download)
    queue->last_download = queue->submitted;
  if (other->prints)
    queue->prints = true;
  ACCORD_EMIT(ACCORD_EVENT_JOIN, .cause = *cause, .device = queue->device, .queue = queue,
              .other = other);
}

// ---- Memory that queued work may still use ----
//
// Nothing records which queues use a block, so it waits for all. Blocks gather in the batch
// `retiring`. When that becomes `retired`, each queue gets a mark at its `submitted`, which is then
// no less than it was when any of them was freed. Work after that cannot rightly use them, nor can
// a queue that is opened later, whose mark is 0. So they are safe to reuse once every queue has
// passed its mark. The marks stay put while the next batch gathers, so a busy queue cannot keep
// them back for ever.

static bool have_passed_marks(AccordDevice *device) {
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    if (queue->completed < queue->retirement_mark)
      return false;
  return true;
}

static void advance_batches(AccordDevice *device) {
  while (device->retired) {
    AccordBlock *block = device->retired;
    assert(device->retired_count > 0 && device->retired_bytes >= block->capacity);
    device->retired = block->next;
    device->retired_bytes -= block->capacity;
    device->retired_count--;
    accord_pool_give(block);
  }
  device->retired = device->retiring;
  device->retiring = NULL;
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    queue->retirement_mark = device->retired ? queue->submitted : 0;
}

// Two rounds empty both batches.
void accord_queue_reclaim(AccordDevice *device) {
  accord_device_lock(device);
  while (device->retired_count && have_passed_marks(device))
    advance_batches(device);
  assert(!device->retired_count == !device->retired);
  device->has_retired = device->retired_count > 0;
  accord_device_unlock(device);
}

void accord_queue_retire(AccordDevice *device, AccordBlock *block) {
  assert(accord_device_is_locked(device));
  block->next = device->retiring;
  device->retiring = block;
  device->retired_bytes += block->capacity;
  device->retired_count++;
  accord_queue_reclaim(device);
}

// ---- Waits ----

static void note_completion(AccordQueue *queue, uint64_t count) {
  assert(count <= queue->submitted);
  uint64_t known = queue->completed;
  while (known < count && !atomic_compare_exchange_weak(&queue->completed, &known, count)) {
  }
  if (queue->prints && atomic_exchange(&queue->prints, false))
    fflush(stdout);
  if (queue->device->has_retired)
    accord_queue_reclaim(queue->device);
}

static void wait_quietly(AccordQueue *queue) {
  uint64_t submitted = queue->submitted;
  queue->device->operations->wait(queue);
  note_completion(queue, submitted);
}

void accord_queue_drain(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    if (accord_queue_is_busy(queue))
      wait_quietly(queue);
}

void accord_queue_close_all(AccordDevice *device) {
  accord_queue_drain(device);
  while (device->queues) {
    AccordQueue *queue = ACCORD_OWNER(device->queues, AccordQueue, node);
    assert(!accord_queue_is_busy(queue));
    accord_tree_remove(&device->queues, &queue->node);
    device->operations->close_queue(queue);
    free(queue);
  }
  device->operations->close_queue(&device->synchronous);
  device->synchronous.scratch = device->synchronous.counters = NULL;
}

void accord_queue_wait(AccordQueue *queue, const AccordCause *cause) {
  ACCORD_EMIT(ACCORD_EVENT_WAIT_BEGIN, .cause = *cause, .device = queue->device, .queue = queue);
  wait_quietly(queue);
  ACCORD_EMIT(ACCORD_EVENT_WAIT_END, .cause = *cause, .device = queue->device, .queue = queue);
}

static bool has_queues(const AccordDevice *device) {
  return !device->operations->shares_memory && device->is_started && !accord_is_failing;
}

static AccordQueue *find_unlocked(AccordDevice *device, int64_t number) {
  if (!has_queues(device))
    return NULL;
  accord_device_lock(device);
  AccordQueue *queue = accord_queue_find(device, number);
  accord_device_unlock(device);
  return queue;
}

static AccordQueue *next_unlocked(AccordQueue *queue) {
  accord_device_lock(queue->device);
  AccordQueue *next = accord_queue_next(queue);
  accord_device_unlock(queue->device);
  return next;
}

void accord_queue_wait_for(AccordDevice *device, int64_t number, const AccordCause *cause) {
  AccordQueue *queue = find_unlocked(device, number);
  if (queue)
    accord_queue_wait(queue, cause);
}

// Idle queues are waited for too: the program may have given a stream work of its own.
void accord_queue_wait_all(AccordDevice *device, const AccordCause *cause) {
  AccordQueue *queue = find_unlocked(device, acc_async_sync);
  for (; queue; queue = next_unlocked(queue))
    accord_queue_wait(queue, cause);
}

bool accord_queue_any_is_busy(AccordDevice *device) {
  AccordQueue *queue = find_unlocked(device, acc_async_sync);
  while (queue && !accord_queue_is_busy(queue))
    queue = next_unlocked(queue);
  return queue;
}

// The lock keeps other threads from adding work that would be taken to have ended.
void accord_queue_wait_device(AccordDevice *device, const AccordCause *cause) {
  if (!has_queues(device) || !device->operations->wait_device) {
    accord_queue_wait_all(device, cause);
    return;
  }
  accord_device_lock(device);
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue)) {
    ACCORD_EMIT(ACCORD_EVENT_WAIT_BEGIN, .cause = *cause, .device = device, .queue = queue);
    uint64_t submitted = queue->submitted;
    if (queue == &device->synchronous)
      device->operations->wait_device(device);
    note_completion(queue, submitted);
    ACCORD_EMIT(ACCORD_EVENT_WAIT_END, .cause = *cause, .device = device, .queue = queue);
  }
  accord_device_unlock(device);
}

static bool test(AccordQueue *queue, const AccordCause *cause) {
  uint64_t submitted = queue->submitted;
  if (!queue->device->operations->poll(queue))
    return false;
  ACCORD_EMIT(ACCORD_EVENT_WAIT_BEGIN, .cause = *cause, .device = queue->device, .queue = queue);
  note_completion(queue, submitted);
  ACCORD_EMIT(ACCORD_EVENT_WAIT_END, .cause = *cause, .device = queue->device, .queue = queue);
  return true;
}

bool accord_queue_test(AccordDevice *device, int64_t number, const AccordCause *cause) {
  if (number == acc_async_sync)
    return true;
  AccordQueue *queue = find_unlocked(device, number);
  return !queue || test(queue, cause);
}

bool accord_queue_test_all(AccordDevice *device, const AccordCause *cause) {
  bool are_idle = true;
  AccordQueue *queue = find_unlocked(device, acc_async_sync);
  while (queue && (queue = next_unlocked(queue)))
    are_idle &= test(queue, cause);
  return are_idle;
}
