// Enters and closes a directive: the order of its actions on data, its waits and its events.
#include "runtime/choice.h"
#include "runtime/constructs/clauses.h"
#include "runtime/constructs/declare.h"
#include "runtime/constructs/host_code.h"
#include "runtime/constructs/origins.h"
#include "runtime/control.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/deferral.h"

#include <assert.h>

static bool has_body(const AccordSite *site) {
  return accord_site_computes(site) || site->kind == ACCORD_SITE_DATA ||
         site->kind == ACCORD_SITE_HOST_DATA || site->kind == ACCORD_SITE_DECLARE;
}

static void announce(AccordEventKind kind, const AccordConstruct *construct) {
  const AccordRequest *request = &construct->request;
  ACCORD_EMIT(kind, .cause = request->cause, .device = request->device, .queue = request->queue,
              .construct = construct);
}

// Entering may read a result on the host, to stage it.
static void await_results(const AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->operand->flags & ACCORD_OPERAND_RESULT)
      accord_await_access(item->section.start, item->section.end - item->section.start);
  }
}

static void act_on_data(AccordConstruct *construct) {
  AccordRequest *request = &construct->request;
  await_results(construct);
  accord_device_lock(request->device);
  if (request->cause.site->kind == ACCORD_SITE_DECLARE)
    accord_declare_follow_locals(construct);
  accord_declare_refresh(request->device);
  accord_origins_trim(construct);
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
  if (has_body(site))
    accord_construct_push(construct);
  if (construct->request.queue)
    act_on_data(construct);
  else
    accord_clauses_enter_locally(construct);
  if (construct->request.queue && !accord_site_computes(site))
    accord_queue_settle(&construct->request);
  announce(ACCORD_EVENT_ENTER_END, construct);
}

void accord_enter(AccordConstruct *construct) {
  assert(construct->is_open && !construct->is_entered);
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

// An absent argument in `firstprivate` has added no operand, and has the number -1.
void *accord_translate(AccordConstruct *construct, int32_t operand) {
  assert(operand < construct->operands.count);
  if (operand < 0)
    return NULL;
  return construct->operands.items[operand].translated;
}

// Some GPUs can use all of the host's memory, which the driver does not track. A program gets at
// that by giving a host address for a device's.
static bool is_lent_by_host(AccordDevice *device, const AccordItem *item) {
  const void *address = NULL;
  if (item->mapping && !item->mapping->block)
    address = item->mapping->address;
  else if (item->action == ACCORD_DEVICEPTR)
    address = item->origin;
  if (!address)
    return false;
  accord_device_lock(device);
  bool is_lent = !device->operations->is_device_address(device, address);
  accord_device_unlock(device);
  return is_lent;
}

// Whether the host could see the kernels' work without asking, as it does a staged result.
static bool exposes_work(const AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->stage || is_lent_by_host(construct->request.device, item))
      return true;
  }
  return false;
}

static void leave_data(AccordConstruct *construct) {
  AccordRequest *request = &construct->request;
  if (accord_deferral_is_allowed() && exposes_work(construct))
    accord_resume_waits();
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

// A shutdown inside a data construct takes the mappings and blocks that it points at.
static bool has_lost_device(const AccordConstruct *construct) {
  const AccordDevice *device = construct->request.device;
  return construct->request.queue &&
         (accord_is_failing || !device->is_started || device->epoch != construct->epoch);
}

static void leave(AccordConstruct *construct) {
  accord_construct_unlink(construct);
  if (has_lost_device(construct))
    return;
  announce(ACCORD_EVENT_EXIT_BEGIN, construct);
  if (construct->request.queue)
    leave_data(construct);
  announce(ACCORD_EVENT_EXIT_END, construct);
}

void accord_close(AccordConstruct *construct) {
  assert(construct->is_open);
  if (construct->is_entered && has_body(construct->request.cause.site))
    leave(construct);
  if (construct->temporaries && !has_lost_device(construct))
    accord_host_code_drop_memory(construct);
  accord_construct_recycle(construct);
}
