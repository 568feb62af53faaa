// Starts, stops and chooses devices at the program's request.
#include "runtime/control.h"

#include "runtime/choice.h"
#include "runtime/devices/types.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

#include <assert.h>

static bool is_control(const AccordSite *site) {
  return site->kind == ACCORD_SITE_INIT || site->kind == ACCORD_SITE_SHUTDOWN ||
         site->kind == ACCORD_SITE_SET;
}

static void shut_down(const AccordCause *cause, const AccordOperations *operations,
                      int64_t number) {
  // A number that no device has is an error, unless the type has none at all.
  if (number >= 0 && accord_device_count(operations))
    accord_device_get(operations, number, cause);
  for (int i = 0; i < ACCORD_MAX_DEVICES; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device && device->operations == operations && (number < 0 || number == device->number))
      accord_device_stop(device, cause);
  }
}

void accord_control_type(const AccordCause *cause, acc_device_t type, int64_t number) {
  assert(is_control(cause->site));
  if (accord_is_failing)
    return;
  const AccordOperations *operations =
      accord_device_type(type == acc_device_none ? acc_device_current : type);
  if (!operations)
    accord_fail(cause, acc_error_device_type_unavailable,
                "%d is not a device type that Accord supports", (int)type);
  if (cause->site->kind == ACCORD_SITE_SHUTDOWN) {
    shut_down(cause, operations, number);
    return;
  }
  AccordDevice *device = accord_device_get(operations, number, cause);
  accord_device_note_type(type);
  if (number != ACCORD_LAST_CHOICE)
    accord_device_note_number(operations, number >= 0);
  if (number != ACCORD_LAST_CHOICE && type == acc_device_none)
    accord_device_share_number(number);
  // Choosing only a type starts nothing, or every rank would start the first GPU on its way to its
  // own.
  if (cause->site->kind == ACCORD_SITE_SET && number == ACCORD_LAST_CHOICE)
    accord_device_choose(device);
  else
    accord_device_select(device, cause);
}

static void control_types(const AccordConstruct *construct) {
  uint32_t left = construct->device_types;
  for (acc_device_t type; (type = accord_types_take(&left)) != acc_device_none;)
    accord_control_type(&construct->request.cause, type, construct->device_number);
}

void accord_control(const AccordConstruct *construct) {
  const AccordCause *cause = &construct->request.cause;
  if (construct->has_default_async)
    accord_queue_set_default(construct->default_async, cause);
  if (construct->device_types && construct->device_types != ACCORD_ON_ALL)
    control_types(construct);
  else if (construct->has_device_types && !construct->device_types)
    accord_control_type(cause, acc_device_default, construct->device_number);
  else if (cause->site->kind != ACCORD_SITE_SET || construct->device_number != ACCORD_LAST_CHOICE)
    accord_control_type(cause, acc_device_current, construct->device_number);
}
