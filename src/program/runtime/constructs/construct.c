// Opens a directive, takes its settings, and settles the device and the queue that it uses.
#include "runtime/constructs/construct.h"

#include "runtime/choice.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/deferral.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local AccordConstruct *innermost, *spare, *waiting;
static pthread_key_t thread_end;

static void free_spare(void *unused) {
  (void)unused;
  while (spare) {
    AccordConstruct *construct = spare;
    spare = construct->outer;
    free(construct->operands.items);
    free(construct->rows.items);
    free(construct->waits);
    free(construct->scratch);
    free(construct);
  }
}

static void make_key(void) {
  pthread_key_create(&thread_end, free_spare);
}

static AccordConstruct *new_construct(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  pthread_setspecific(thread_end, &thread_end);
  return accord_host_allocate(sizeof(AccordConstruct));
}

AccordConstruct *accord_open(const AccordSite *site) {
  AccordConstruct *construct = spare ? spare : new_construct();
  assert(!construct->is_open);
  spare = construct->outer;
  memset(construct, 0, offsetof(AccordConstruct, operands));
  construct->operands.count = construct->rows.count = 0;
  construct->is_open = true;
  construct->request.cause.site = site;
  construct->async = acc_async_sync;
  construct->device_number = construct->wait_device_number = ACCORD_LAST_CHOICE;
  if (site->kind != ACCORD_SITE_DECLARE_GLOBAL)
    construct->current = accord_device_usable();
  return construct;
}

AccordConstruct *accord_construct_open_routine(const AccordSite *site, const void *caller) {
  AccordConstruct *construct = accord_open(site);
  construct->request.cause.caller = caller;
  ACCORD_EMIT(ACCORD_EVENT_CALL, .cause = construct->request.cause, .device = construct->current);
  return construct;
}

void accord_construct_recycle(AccordConstruct *construct) {
  assert(construct != innermost);
  construct->is_open = false;
  construct->outer = spare;
  spare = construct;
}

void accord_construct_push(AccordConstruct *construct) {
  construct->outer = innermost;
  innermost = construct;
}

// It need not be the innermost: a longjmp may have left others open inside it.
void accord_construct_unlink(AccordConstruct *construct) {
  AccordConstruct **link = &innermost;
  while (*link && *link != construct)
    link = &(*link)->outer;
  if (*link)
    *link = construct->outer;
}

const AccordConstruct *accord_construct_innermost(void) {
  return innermost;
}

const AccordConstruct *accord_construct_waiting(void) {
  return waiting;
}

static void add_wait(AccordConstruct *construct, AccordWait wait) {
  if (construct->wait_count == construct->wait_capacity) {
    construct->wait_capacity = 2 * construct->wait_capacity + 4;
    construct->waits = accord_host_resize(construct->waits, construct->wait_capacity * sizeof wait);
  }
  construct->waits[construct->wait_count++] = wait;
}

void accord_set(AccordConstruct *construct, uint32_t devices, uint32_t setting, int64_t value) {
  if (!construct->current || !(devices & construct->current->operations->bit))
    return;
  construct->is_prepared &= construct->is_entered;
  switch (setting) {
  case ACCORD_SET_IF:
    construct->is_off = !value;
    break;
  case ACCORD_SET_SELF:
    construct->is_on_self = value;
    break;
  case ACCORD_SET_ASYNC:
    construct->async = value;
    break;
  case ACCORD_SET_WAIT:
  case ACCORD_SET_WAIT_ALL:
    add_wait(construct, (AccordWait){value, setting == ACCORD_SET_WAIT_ALL});
    break;
  case ACCORD_SET_WAIT_DEVNUM:
    construct->wait_device_number = value;
    break;
  case ACCORD_SET_FINALIZE:
    construct->is_final = true;
    break;
  case ACCORD_SET_IF_PRESENT:
    construct->is_if_present = true;
    break;
  case ACCORD_SET_DEVICE_TYPE:
    construct->has_device_types = true;
    construct->device_types |= value;
    break;
  case ACCORD_SET_DEVICE_NUM:
    construct->device_number = value < 0 ? ACCORD_FIRST_CHOICE : value;
    break;
  case ACCORD_SET_DEFAULT_ASYNC:
    construct->has_default_async = true;
    construct->default_async = value;
    break;
  case ACCORD_SET_NUM_WORKERS:
    construct->shape.workers = value;
    break;
  case ACCORD_SET_VECTOR_LENGTH:
    construct->shape.lanes = value;
    break;
  case ACCORD_SET_NUM_GANGS:
  case ACCORD_SET_NUM_GANGS_2:
  case ACCORD_SET_NUM_GANGS_3:
    construct->shape.gangs[setting - ACCORD_SET_NUM_GANGS] = value;
    break;
  default:
    accord_fail(&construct->request.cause, acc_error_other, "the runtime has no setting %u",
                setting);
  }
}

static void join(const AccordRequest *request, int64_t number) {
  accord_device_lock(request->device);
  AccordQueue *other = accord_queue_find(request->device, number);
  if (other)
    accord_queue_join(request->queue, other, &request->cause);
  accord_device_unlock(request->device);
}

static void join_all(const AccordRequest *request) {
  accord_device_lock(request->device);
  for (AccordQueue *other = &request->device->synchronous; other; other = accord_queue_next(other))
    accord_queue_join(request->queue, other, &request->cause);
  accord_device_unlock(request->device);
}

// A queue can do the waiting in the host's place, but only for the queues of its own device.
static bool can_join(const AccordRequest *request, const AccordDevice *device) {
  return request->queue && request->queue->number != acc_async_sync && device == request->device;
}

static void carry_out_wait(AccordConstruct *construct, AccordWait wait) {
  const AccordRequest *request = &construct->request;
  AccordDevice *device = construct->current;
  if (construct->wait_device_number >= 0)
    device = accord_device_get(device->operations, construct->wait_device_number, &request->cause);
  if (wait.is_for_all) {
    if (can_join(request, device))
      join_all(request);
    else
      accord_queue_wait_all(device, &request->cause);
    return;
  }
  int64_t number = accord_queue_number(wait.argument, &request->cause);
  if (can_join(request, device))
    join(request, number);
  else if (number != acc_async_sync)
    accord_queue_wait_for(device, number, &request->cause);
}

// Starts the device if need be. Null if it has no queues. The usual case takes no lock.
static AccordQueue *queue_on(AccordDevice *device, int64_t number) {
  bool has_queues = !device->operations->shares_memory;
  if (device->is_started && !has_queues)
    return NULL;
  if (device->is_started && number == acc_async_sync)
    return &device->synchronous;
  accord_device_acquire(device);
  AccordQueue *queue = has_queues ? accord_queue_get(device, number) : NULL;
  accord_device_unlock(device);
  return queue;
}

void accord_construct_prepare(AccordConstruct *construct) {
  AccordRequest *request = &construct->request;
  bool computes = accord_site_computes(request->cause.site);
  if (construct->is_prepared || !construct->current)
    return;
  construct->is_prepared = true;
  request->queue = NULL;
  if (construct->is_off && !computes)
    return;
  int64_t number = acc_async_sync;
  if (construct->async != acc_async_sync)
    number = accord_queue_number(construct->async, &request->cause);
  bool is_local = construct->is_off || construct->is_on_self;
  request->device = is_local ? accord_device_local() : construct->current;
  request->queue = queue_on(request->device, number);
  construct->epoch = request->device->epoch;
  accord_deferral_switch(request->queue);
  if (is_local && number != acc_async_sync)
    accord_queue_wait_for(construct->current, number, &request->cause);
  if (request->cause.site->kind == ACCORD_SITE_WAIT && !construct->wait_count)
    add_wait(construct, (AccordWait){.is_for_all = true});
  for (int i = 0; i < construct->wait_count; i++) {
    waiting = construct;
    carry_out_wait(construct, construct->waits[i]);
    waiting = NULL;
  }
}
