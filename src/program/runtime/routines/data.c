// The library routines on mappings and device memory.
#include "runtime/routines/routines.h"

#include "runtime/choice.h"
#include "runtime/constructs/clauses.h"
#include "runtime/constructs/declare.h"
#include "runtime/data/data.h"
#include "runtime/events.h"
#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/retired.h"
#include "runtime/queues/deferral.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNNAMED(action) [ACCORD_##action] = {NULL, NULL, ACCORD_##action, 0}
static const AccordOperand unnamed[] = {
    UNNAMED(COPYIN), UNNAMED(COPYOUT), UNNAMED(CREATE),      UNNAMED(PRESENT),      UNNAMED(ATTACH),
    UNNAMED(DETACH), UNNAMED(DELETE),  UNNAMED(UPDATE_HOST), UNNAMED(UPDATE_DEVICE)};
#undef UNNAMED

_Thread_local AccordOperand *accord_routine_operand;

static const AccordOperand *operand_for(AccordAction action) {
  assert(action < sizeof unnamed / sizeof *unnamed && unnamed[action].action == action);
  if (!accord_routine_operand)
    return &unnamed[action];
  accord_routine_operand->action = action;
  return accord_routine_operand;
}

void *accord_routine_clause(const AccordCause *cause, AccordAction action, bool is_final,
                            AccordData data, int async) {
  AccordConstruct *construct = accord_construct_open_routine(cause->site, cause->caller);
  accord_set(construct, ACCORD_ON_ALL, ACCORD_SET_ASYNC, async);
  construct->is_final = is_final;
  if (data.descriptor)
    accord_add_descriptor(construct, operand_for(action), data.holder, data.descriptor, NULL);
  else
    accord_add_section(construct, operand_for(action), data.holder, data.host,
                       data.holder ? -1 : (int64_t)data.bytes, 0, NULL);
  accord_enter(construct);
  void *address = accord_translate(construct, 0);
  accord_close(construct);
  return address;
}

// Takes the lock of a device that has memory of its own. For any other, the request has no queue.
static AccordRequest begin_on(AccordDevice *device, const AccordCause *cause, int async) {
  AccordRequest request = {.device = device};
  if (cause) {
    request.cause = *cause;
    ACCORD_EMIT(ACCORD_EVENT_CALL, .cause = *cause, .device = device);
  }
  int64_t number = accord_queue_number(async, cause);
  if (device && !device->operations->shares_memory) {
    accord_device_acquire(device);
    accord_declare_refresh(device);
    request.queue = accord_queue_get(device, number);
    accord_deferral_switch(request.queue);
  }
  return request;
}

// While the program is failing, the request has no device either.
static AccordRequest begin(const AccordCause *cause, int async) {
  return begin_on(accord_device_usable(), cause, async);
}

static void end(const AccordRequest *request) {
  if (request->queue)
    accord_device_unlock(request->device);
}

bool accord_routine_is_present(const char *start, const char *end_of_data) {
  AccordRequest request = begin(NULL, acc_async_sync);
  if (!request.queue)
    return true;
  const AccordMapping *mapping = accord_present_find(&request.device->present, start);
  bool is_present = (!start && !end_of_data) || accord_heap_is_managed(start) ||
                    (mapping && end_of_data <= mapping->end);
  end(&request);
  return is_present;
}

int acc_is_present(void *data_arg, size_t bytes) {
  return accord_routine_is_present(data_arg, (char *)data_arg + bytes);
}

// Managed data that is not mapped has the same address on both sides.
static void *or_managed(void *translated, void *given) {
  if (!translated && accord_heap_is_managed(given))
    return given;
  return translated;
}

void *acc_deviceptr(void *data_arg) {
  AccordRequest request = begin(NULL, acc_async_sync);
  if (!request.queue)
    return data_arg;
  AccordMapping *mapping = accord_present_find(&request.device->present, data_arg);
  if (!mapping)
    mapping = accord_present_with_origin(&request.device->present, data_arg);
  void *address = NULL;
  if (mapping) {
    mapping->is_lent = true;
    address = accord_mapping_translate(mapping, data_arg);
  }
  end(&request);
  return or_managed(address, data_arg);
}

void *acc_hostptr(void *data_dev) {
  AccordRequest request = begin(NULL, acc_async_sync);
  if (!request.queue)
    return data_dev;
  const AccordMapping *mapping = accord_present_at_address(&request.device->present, data_dev);
  void *host = mapping ? accord_mapping_host(mapping, data_dev) : NULL;
  end(&request);
  return or_managed(host, data_dev);
}

static _Noreturn void fail_on_mapping(const AccordCause *cause, acc_error_t code,
                                      const AccordMapping *mapping, const char *complaint) {
  AccordText place = {0};
  accord_place_add(&place, accord_cause_place(&mapping->cause));
  accord_fail(cause, code, "%s: `%s`, which %s mapped at %s, %s", cause->site->text,
              accord_cause_text(&mapping->cause), accord_site_name(mapping->cause.site),
              accord_text_string(&place), complaint);
}

void accord_routine_map(const AccordCause *cause, char *host, char *address, size_t bytes) {
  AccordRequest request = begin(cause, acc_async_sync);
  if (request.queue && bytes) {
    if (!host || !address)
      accord_fail(cause, acc_error_invalid_null_pointer, "acc_map_data is given a null pointer");
    const AccordMapping *other =
        accord_present_overlap(&request.device->present, host, host + bytes);
    if (other)
      fail_on_mapping(cause, acc_error_present, other, "is already present");
    accord_data_hold(accord_data_map(&request, host, host + bytes, host, address), ACCORD_DYNAMIC);
  }
  end(&request);
}

void accord_routine_unmap(const AccordCause *cause, char *host) {
  AccordRequest request = begin(cause, acc_async_sync);
  if (request.queue && host) {
    AccordMapping *mapping = accord_present_find(&request.device->present, host);
    if (!mapping)
      accord_fail(cause, acc_error_invalid_argument, "acc_unmap_data: nothing is mapped at %p",
                  (void *)host);
    if (mapping->block || mapping->start != host)
      fail_on_mapping(cause, acc_error_invalid_argument, mapping,
                      "was not mapped from this address by acc_map_data");
    if (mapping->counts[ACCORD_STRUCTURED])
      fail_on_mapping(cause, acc_error_present, mapping, "is in use by a data construct");
    accord_data_unmap(&request, mapping);
  }
  end(&request);
}

void *accord_routine_malloc(const AccordCause *cause, size_t bytes) {
  if (!bytes)
    return NULL;
  AccordRequest request = begin(cause, acc_async_sync);
  if (!request.queue)
    return malloc(bytes);
  AccordBlock *block = accord_memory_try(&request, &request.device->pool, bytes);
  char *address = NULL;
  if (block) {
    address = block->address;
    accord_tree_insert(&request.device->user_blocks, &block->node, (uintptr_t)address);
  }
  end(&request);
  return address;
}

void acc_free(void *data_dev) {
  ACCORD_ROUTINE("acc_free", EXIT_DATA);
  if (!data_dev || accord_is_failing)
    return;
  AccordRequest request = begin(&cause, acc_async_sync);
  if (!request.queue) {
    free(data_dev);
    return;
  }
  AccordNode *node = accord_tree_find(request.device->user_blocks, (uintptr_t)data_dev);
  if (!node)
    accord_fail(&cause, acc_error_invalid_argument,
                "acc_free: %p did not come from acc_malloc on this device, or is already free",
                data_dev);
  accord_tree_remove(&request.device->user_blocks, node);
  accord_memory_give(&request, ACCORD_OWNER(node, AccordBlock, node));
  end(&request);
}

void accord_routine_copy(const AccordCause *cause, AccordDirection direction, void *to,
                         const void *from, size_t bytes, int async) {
  if (!bytes || to == from || accord_is_failing)
    return;
  if (!to || !from)
    accord_fail(cause, acc_error_invalid_null_pointer, "%s is given a null pointer",
                cause->site->text);
  AccordRequest request = begin(cause, async);
  if (!request.queue) {
    memmove(to, from, bytes);
    return;
  }
  accord_queue_copy(&request, direction, to, from, bytes);
  end(&request);
  accord_queue_settle(&request);
}

static char *require_present(const AccordRequest *request, char *host, size_t bytes) {
  assert(request->queue && accord_device_is_locked(request->device));
  AccordConstruct construct = {.request = *request};
  AccordItem item = {.operand = &unnamed[ACCORD_PRESENT], .action = ACCORD_PRESENT, .origin = host};
  accord_section_set(&item.section, host, bytes);
  const AccordMapping *mapping = accord_item_find(&construct, &item);
  if (mapping)
    return accord_mapping_translate(mapping, host);
  if (!accord_heap_is_managed(host))
    accord_fail_not_present(&construct, &item);
  return host;
}

// All devices of a type have one address space, so the source's queue can do the copying. The
// two locks are taken one after the other, as no thread may hold both.
void accord_routine_copy_across(const AccordCause *cause, char *to, char *from, size_t bytes,
                                int to_number, int from_number, int async) {
  if (!bytes || accord_is_failing)
    return;
  const AccordOperations *type = accord_device_current()->operations;
  AccordRequest target = begin_on(accord_device_get(type, to_number, cause), cause, acc_async_sync);
  char *address = target.queue ? require_present(&target, to, bytes) : to;
  end(&target);
  AccordRequest source = begin_on(accord_device_get(type, from_number, cause), cause, async);
  if (!source.queue) {
    memmove(to, from, bytes);
    return;
  }
  accord_queue_copy(&source, ACCORD_WITHIN, address, require_present(&source, from, bytes), bytes);
  end(&source);
  accord_queue_settle(&source);
}

void acc_present_dump(void) {
  AccordRequest request = begin(NULL, acc_async_sync);
  AccordText text = {0};
  if (accord_rank() >= 0)
    accord_text_add(&text, "rank %d: ", accord_rank());
  if (request.queue)
    accord_present_describe(&text, request.device, NULL, SIZE_MAX);
  else if (request.device)
    accord_text_add(&text, "the %s device uses the host's memory, so everything is present\n",
                    request.device->operations->name);
  end(&request);
  accord_text_write(&text, STDERR_FILENO);
}
