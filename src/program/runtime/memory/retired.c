// Holds freed blocks back until every queue has passed the point at which they were freed.
#include "runtime/memory/retired.h"

#include "runtime/events.h"
#include "runtime/explanations/absence.h"
#include "runtime/lifetime.h"

// A program that never waits is made to, once this much is held back.
enum { RETIRED_BLOCK_LIMIT = 4096, RETIRED_SHARE_OF_MEMORY = 16 };

AccordBlock *accord_memory_try(const AccordRequest *request, AccordPool *pool, size_t bytes) {
  AccordDevice *device = request->device;
  AccordBlock *block = accord_pool_take(pool, bytes);
  if (!block && device->has_retired) {
    accord_queue_drain(device);
    accord_memory_reclaim(device);
    block = accord_pool_take(pool, bytes);
  }
  if (block)
    ACCORD_EMIT(ACCORD_EVENT_ALLOCATE, .cause = request->cause, .device = device,
                .queue = request->queue, .address = block->address, .bytes = bytes);
  return block;
}

AccordBlock *accord_memory_take(const AccordRequest *request, AccordPool *pool, size_t bytes,
                                const char *purpose) {
  AccordBlock *block = accord_memory_try(request, pool, bytes);
  if (!block)
    accord_fail_out_of_memory(request, bytes, purpose);
  return block;
}

static bool have_passed_marks(AccordDevice *device) {
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    if (queue->completed < queue->retirement_mark)
      return false;
  return true;
}

static void advance_batches(AccordDevice *device) {
  for (AccordBlock *block = device->retired, *next; block; block = next) {
    next = block->next;
    device->retired_bytes -= block->capacity;
    device->retired_count--;
    accord_pool_give(block);
  }
  device->retired = device->retiring;
  device->retiring = NULL;
  for (AccordQueue *queue = &device->synchronous; queue; queue = accord_queue_next(queue))
    queue->retirement_mark = device->retired ? queue->submitted : 0;
}

void accord_memory_reclaim(AccordDevice *device) {
  accord_device_lock(device);
  while (device->retired_count && have_passed_marks(device))
    advance_batches(device);
  device->has_retired = device->retired_count > 0;
  accord_device_unlock(device);
}

void accord_memory_give(const AccordRequest *request, AccordBlock *block) {
  AccordDevice *device = request->device;
  ACCORD_EMIT(ACCORD_EVENT_FREE, .cause = request->cause, .device = device, .queue = request->queue,
              .address = block->address, .bytes = block->bytes);
  block->next = device->retiring;
  device->retiring = block;
  device->retired_bytes += block->capacity;
  device->retired_count++;
  accord_memory_reclaim(device);
  if (device->retired_count > RETIRED_BLOCK_LIMIT ||
      device->retired_bytes > device->properties.memory / RETIRED_SHARE_OF_MEMORY)
    accord_queue_drain(device);
}
