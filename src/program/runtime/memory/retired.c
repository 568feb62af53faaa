// Takes and frees a device's memory, and waits for its queues when they hold too much of it back.
#include "runtime/memory/retired.h"

#include "runtime/events.h"
#include "runtime/explanations/absence.h"
#include "runtime/lifetime.h"

#include <assert.h>

// A program that never waits is made to, once this much is held back.
enum { RETIRED_BLOCK_LIMIT = 4096, RETIRED_SHARE_OF_MEMORY = 16 };

AccordBlock *accord_memory_try(const AccordRequest *request, AccordPool *pool, size_t bytes) {
  AccordDevice *device = request->device;
  assert(accord_device_is_locked(device));
  assert(pool == &device->pool || pool == &device->visible_pool);
  AccordBlock *block = accord_pool_take(pool, bytes);
  if (!block && device->has_retired) {
    accord_queue_drain(device);
    accord_queue_reclaim(device);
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

void accord_memory_give(const AccordRequest *request, AccordBlock *block) {
  AccordDevice *device = request->device;
  assert(block->pool->device == device);
  ACCORD_EMIT(ACCORD_EVENT_FREE, .cause = request->cause, .device = device, .queue = request->queue,
              .address = block->address, .bytes = block->bytes);
  accord_queue_retire(device, block);
  if (device->retired_count > RETIRED_BLOCK_LIMIT ||
      device->retired_bytes > device->properties.memory / RETIRED_SHARE_OF_MEMORY)
    accord_queue_drain(device);
}
