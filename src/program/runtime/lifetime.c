// Starts and stops devices, and keeps them sound across fork and exit.
#include "runtime/lifetime.h"

#include "runtime/choice.h"
#include "runtime/constructs/declare.h"
#include "runtime/data/data.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/queues/queue.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t first_process;
static _Atomic bool has_finished;
static AccordDevice *locked_for_fork[ACCORD_MAX_DEVICES];

static void start(AccordDevice *device, const AccordCause *cause) {
  assert(accord_device_is_locked(device) && !device->is_started);
  ACCORD_EMIT(ACCORD_EVENT_START_BEGIN, .cause = *cause, .device = device);
  device->epoch++;
  device->globals_version++;
  if (!device->operations->shares_memory) {
    device->operations->start(device);
    device->operations->open_queue(&device->synchronous);
  }
  device->is_started = true;
  if (device->operations->load_ahead)
    device->operations->load_ahead(device);
  if (device->operations->select)
    accord_device_current(); // which selects it, if it is the one
  ACCORD_EMIT(ACCORD_EVENT_START_END, .cause = *cause, .device = device);
}

void accord_device_acquire(AccordDevice *device) {
  accord_device_lock(device);
  if (!device->is_started)
    start(device, &(AccordCause){0});
}

void accord_device_select(AccordDevice *device, const AccordCause *cause) {
  accord_device_choose(device);
  accord_device_lock(device);
  if (!device->is_started)
    start(device, cause);
  else if (device->operations->select)
    device->operations->select(device);
  accord_device_unlock(device);
}

// The order matters: queued work may use any mapping, unmapping hands blocks back through the
// queues, and the pools surrender their memory to a device that has yet to stop.
static void drop_everything(AccordDevice *device, const AccordCause *cause) {
  assert(accord_device_is_locked(device) && !device->operations->shares_memory);
  accord_queue_wait_all(device, cause);
  accord_declare_reset(device);
  AccordRequest request = {device, &device->synchronous, *cause};
  while (device->present.by_host)
    accord_data_unmap(&request, ACCORD_OWNER(device->present.by_host, AccordMapping, by_host));
  accord_queue_close_all(device);
  device->user_blocks = NULL;
  accord_pool_empty(&device->pool);
  accord_pool_empty(&device->visible_pool);
  assert(!device->queues);
  device->operations->stop(device);
}

void accord_device_stop(AccordDevice *device, const AccordCause *cause) {
  if (accord_is_failing)
    return;
  accord_device_lock(device);
  if (device->is_started) {
    ACCORD_EMIT(ACCORD_EVENT_STOP_BEGIN, .cause = *cause, .device = device);
    if (!device->operations->shares_memory)
      drop_everything(device, cause);
    device->is_started = false;
    ACCORD_EMIT(ACCORD_EVENT_STOP_END, .cause = *cause, .device = device);
  }
  accord_device_unlock(device);
}

bool accord_lifetime_is_over(void) {
  return has_finished || getpid() != first_process;
}

// Work that nothing waited for still runs, so that its output and its faults are not lost.
static void finish_program(void) {
  if (accord_lifetime_is_over())
    return;
  has_finished = true;
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_is_failing; i++) {
    AccordDevice *device = accord_device_started(i);
    if (!device || device->operations->shares_memory)
      continue;
    accord_device_lock(device);
    device->is_ending = true;
    accord_queue_drain(device);
    device->is_ending = false;
    accord_device_unlock(device);
  }
  ACCORD_EMIT(ACCORD_EVENT_FINISH);
}

// With every lock held, the child gets each started device between two operations. This cannot
// deadlock with other threads, because none of them waits for one device's lock while it holds
// another's.
static void before_fork(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device)
      accord_device_lock(device);
    locked_for_fork[i] = device;
  }
}

static void after_fork_in_parent(void) {
  for (int i = ACCORD_MAX_DEVICES - 1; i >= 0; i--)
    if (locked_for_fork[i])
      accord_device_unlock(locked_for_fork[i]);
}

static void after_fork_in_child(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES; i++)
    if (locked_for_fork[i]) {
      accord_device_renew_lock(locked_for_fork[i]);
      accord_device_unlock(locked_for_fork[i]);
    }
}

// Runs early, so that finish_program runs after the program's own destructors.
__attribute__((constructor(101))) static void prepare_process(void) {
  first_process = getpid();
  atexit(finish_program);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
