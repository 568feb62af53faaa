// Runs a directive: open, set, enter and close.
#include "runtime/constructs/construct.h"

#include "runtime/constructs/clauses.h"
#include "runtime/control.h"
#include "runtime/data/declare.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/deferral.h"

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
  spare = construct->outer;
  memset(construct, 0, offsetof(AccordConstruct, operands));
  construct->operands.count = construct->rows.count = 0;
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
  case ACCORD_SET_NUM_GANGS + 1:
  case ACCORD_SET_NUM_GANGS + 2:
    construct->shape.gangs[setting - ACCORD_SET_NUM_GANGS] = value;
    break;
  default:
    accord_fail(&construct->request.cause, acc_error_other, "the runtime has no setting %u",
                setting);
  }
}

static void join(const AccordRequest *request, AccordWait wait, int64_t number) {
  AccordDevice *device = request->device;
  accord_device_lock(device);
  AccordQueue *other = wait.is_for_all ? &device->synchronous : accord_queue_find(device, number);
  for (; other; other = wait.is_for_all ? accord_queue_next(other) : NULL)
    accord_queue_join(request->queue, other, &request->cause);
  accord_device_unlock(device);
}

static void carry_out_wait(AccordConstruct *construct, AccordWait wait) {
  const AccordRequest *request = &construct->request;
  AccordDevice *device = construct->current;
  if (construct->wait_device_number >= 0)
    device = accord_device_get(device->operations, construct->wait_device_number, &request->cause);
  int64_t number = wait.is_for_all ? 0 : accord_queue_number(wait.argument, &request->cause);
  if (request->queue && request->queue->number != acc_async_sync && device == request->device)
    join(request, wait, number);
  else if (wait.is_for_all)
    accord_queue_wait_all(device, &request->cause);
  else if (number != acc_async_sync)
    accord_queue_wait_for(device, number, &request->cause);
}

static void choose_queue(AccordConstruct *construct, int64_t number) {
  AccordDevice *device = construct->request.device;
  bool has_queues = !device->operations->shares_memory;
  AccordQueue *queue = &device->synchronous;
  if (!device->is_started || (has_queues && number != acc_async_sync)) {
    accord_device_acquire(device);
    queue = has_queues ? accord_queue_get(device, number) : NULL;
    accord_device_unlock(device);
  }
  construct->request.queue = has_queues ? queue : NULL;
  construct->epoch = device->epoch;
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
  choose_queue(construct, number);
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

static bool has_body(const AccordSite *site) {
  return accord_site_computes(site) || site->kind == ACCORD_SITE_DATA ||
         site->kind == ACCORD_SITE_HOST_DATA || site->kind == ACCORD_SITE_DECLARE;
}

static void announce(AccordEventKind kind, const AccordConstruct *construct) {
  const AccordRequest *request = &construct->request;
  ACCORD_EMIT(kind, .cause = request->cause, .device = request->device, .queue = request->queue,
              .construct = construct);
}

static void act_on_data(AccordConstruct *construct) {
  AccordRequest *request = &construct->request;
  accord_deferral_enter(construct);
  accord_device_lock(request->device);
  if (request->cause.site->kind == ACCORD_SITE_DECLARE)
    accord_declare_follow_locals(construct);
  accord_declare_refresh(request->device);
  if (request->cause.site->kind == ACCORD_SITE_EXIT_DATA)
    accord_clauses_exit_data(construct);
  else if (request->cause.site->kind == ACCORD_SITE_UPDATE)
    accord_clauses_update(construct);
  else
    accord_clauses_enter(construct);
  // Another thread may find the data present as soon as the lock is free.
  if (accord_device_is_contended())
    accord_queue_settle(request);
  accord_device_unlock(request->device);
}

static void enter_on_device(AccordConstruct *construct) {
  const AccordSite *site = construct->request.cause.site;
  announce(ACCORD_EVENT_ENTER_BEGIN, construct);
  if (has_body(site)) {
    construct->outer = innermost;
    innermost = construct;
  }
  if (construct->request.queue)
    act_on_data(construct);
  else
    accord_clauses_enter_locally(construct);
  if (construct->request.queue && !accord_site_computes(site))
    accord_queue_settle(&construct->request);
  announce(ACCORD_EVENT_ENTER_END, construct);
}

void accord_enter(AccordConstruct *construct) {
  uint32_t kind = construct->request.cause.site->kind;
  if (kind == ACCORD_SITE_DECLARE_GLOBAL) {
    accord_declare_record(construct);
  } else if (kind == ACCORD_SITE_INIT || kind == ACCORD_SITE_SHUTDOWN || kind == ACCORD_SITE_SET) {
    if (construct->current && !construct->is_off)
      accord_control(construct);
  } else {
    accord_construct_prepare(construct);
    construct->is_entered = construct->request.device != NULL;
    if (construct->is_entered)
      enter_on_device(construct);
  }
}

void *accord_translate(AccordConstruct *construct, int32_t operand) {
  return construct->operands.items[operand].translated;
}

static void leave_data(AccordConstruct *construct) {
  AccordRequest *request = &construct->request;
  accord_deferral_leave(construct);
  // A fault is explained from the mappings, so they must outlast the kernels.
  accord_queue_settle(request);
  accord_device_lock(request->device);
  accord_clauses_leave(construct);
  if (request->cause.site->kind == ACCORD_SITE_DECLARE)
    accord_declare_drop_locals(construct);
  // A download that another thread overtook would be lost to that thread's next upload.
  if (accord_device_is_contended())
    accord_queue_settle(request);
  accord_device_unlock(request->device);
  accord_queue_settle(request);
}

static bool has_lost_device(const AccordConstruct *construct) {
  const AccordDevice *device = construct->request.device;
  return construct->request.queue &&
         (accord_is_failing || !device->is_started || device->epoch != construct->epoch);
}

static void leave(AccordConstruct *construct) {
  AccordConstruct **link = &innermost;
  while (*link && *link != construct)
    link = &(*link)->outer;
  if (*link)
    *link = construct->outer;
  if (has_lost_device(construct))
    return;
  announce(ACCORD_EVENT_EXIT_BEGIN, construct);
  if (construct->request.queue)
    leave_data(construct);
  announce(ACCORD_EVENT_EXIT_END, construct);
}

void accord_close(AccordConstruct *construct) {
  if (construct->is_entered && has_body(construct->request.cause.site))
    leave(construct);
  if ((construct->temporaries || construct->results) && !has_lost_device(construct))
    accord_construct_drop_memory(construct);
  construct->outer = spare;
  spare = construct;
}
