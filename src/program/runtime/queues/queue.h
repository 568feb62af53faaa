// Queues, and the work given to them.
//
// A queue's `submitted` rises under the device's lock, after the device has been given the work. A
// wait reads it first and then raises `completed` to that value, perhaps without the lock. So
// `completed` never passes what has truly ended, and never falls; it may lag behind.
#ifndef ACCORD_RUNTIME_QUEUES_QUEUE_H
#define ACCORD_RUNTIME_QUEUES_QUEUE_H

#include "runtime/device.h"

// On whose behalf the runtime acts, and where the work goes.
typedef struct AccordRequest {
  AccordDevice *device;
  AccordQueue *queue;
  AccordCause cause;
} AccordRequest;

// Turns an async argument into a queue number or acc_async_sync.
int64_t accord_queue_number(int64_t argument, const AccordCause *cause);
int64_t accord_queue_default(void);
void accord_queue_set_default(int64_t argument, const AccordCause *cause);

// ---- With the device's lock held, and only on devices with memory of their own ----

// Opens the queue if need be. It lasts until the device stops.
AccordQueue *accord_queue_get(AccordDevice *device, int64_t number);
// Null if no work has ever gone there.
AccordQueue *accord_queue_find(AccordDevice *device, int64_t number);
// The queue after this one, starting from the synchronous one.
AccordQueue *accord_queue_next(AccordQueue *queue);
void accord_queue_transfer(AccordQueue *queue, const AccordTransfer *transfer);
// Transfers for the runtime's own ends, so that listeners hear nothing, and then drains all queues.
void accord_queue_transfer_unheard(AccordQueue *queue, const AccordTransfer *transfer);
// Copies adjacent bytes.
void accord_queue_copy(const AccordRequest *request, AccordDirection direction, void *to,
                       const void *from, size_t bytes);
// Uploads bytes that need not outlive the call.
void accord_queue_write(const AccordRequest *request, void *to, const void *value, size_t bytes);
void accord_queue_zero(AccordQueue *queue, void *address, size_t bytes);
// Makes later work on `queue` follow the work so far on `other`.
// Needs: two queues of one device.
void accord_queue_join(AccordQueue *queue, AccordQueue *other, const AccordCause *cause);
// Waits for every busy queue for the runtime's own ends. The program may not rely on it, so
// listeners hear nothing.
void accord_queue_drain(AccordDevice *device);
// Drains and closes them.
// Spoils: the numbered queues. Their scratch is left to go with the pool.
void accord_queue_close_all(AccordDevice *device);
// Gives a block back to its pool once the work that is now on the queues has ended.
void accord_queue_retire(AccordDevice *device, AccordBlock *block);

// ---- With or without the lock ----

static inline bool accord_queue_is_busy(const AccordQueue *queue) {
  return queue->completed < queue->submitted;
}

void accord_queue_wait(AccordQueue *queue, const AccordCause *cause);
// Returns to the pools what no queued work can use any more.
void accord_queue_reclaim(AccordDevice *device);
// These take any device, and treat a queue that does not exist as idle.
void accord_queue_wait_for(AccordDevice *device, int64_t number, const AccordCause *cause);
void accord_queue_wait_all(AccordDevice *device, const AccordCause *cause);
// Also waits for what the program has put on streams of its own.
void accord_queue_wait_device(AccordDevice *device, const AccordCause *cause);
bool accord_queue_any_is_busy(AccordDevice *device);
bool accord_queue_test(AccordDevice *device, int64_t number, const AccordCause *cause);
bool accord_queue_test_all(AccordDevice *device, const AccordCause *cause);

#endif
