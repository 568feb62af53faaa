// The library routines on devices and queues.
#include "runtime/routines/routines.h"

#include "runtime/choice.h"
#include "runtime/control.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

#include <sched.h>

int acc_get_num_devices(acc_device_t dev_type) {
  return accord_device_count(accord_device_type(dev_type));
}

int acc_get_device_num(acc_device_t dev_type) {
  ACCORD_ROUTINE("acc_get_device_num", SET);
  const AccordOperations *type = accord_device_type(dev_type);
  if (!accord_device_count(type))
    return -1;
  return accord_device_get(type, ACCORD_LAST_CHOICE, &cause)->number;
}

// The compiler replaces the calls in device code. The standard leaves acc_device_none open, and
// programs written for GCC take it to mean the host.
int acc_on_device(acc_device_t dev_type) {
  return dev_type == acc_device_host || dev_type == acc_device_none;
}

#define CONTROL(name, numbered_name, kind)                                                         \
  void name(acc_device_t dev_type) {                                                               \
    ACCORD_ROUTINE(#name, kind);                                                                   \
    accord_control_type(&cause, dev_type, ACCORD_LAST_CHOICE);                                     \
  }                                                                                                \
  void numbered_name(int dev_num, acc_device_t dev_type) {                                         \
    ACCORD_ROUTINE(#numbered_name, kind);                                                          \
    accord_control_type(&cause, dev_type, dev_num < 0 ? ACCORD_FIRST_CHOICE : dev_num);            \
  }

CONTROL(acc_set_device_type, acc_set_device_num, SET)
CONTROL(acc_init, acc_init_device, INIT)
CONTROL(acc_shutdown, acc_shutdown_device, SHUTDOWN)

// Null if there is no such device.
static AccordDevice *find_device(int number, acc_device_t dev_type, const AccordCause *cause) {
  const AccordOperations *type = accord_device_type(dev_type);
  if (dev_type == acc_device_current)
    return accord_device_current();
  if (number < 0 || number >= accord_device_count(type))
    return NULL;
  return accord_device_get(type, number, cause);
}

static size_t free_memory(AccordDevice *device) {
  if (device->operations->shares_memory || accord_is_failing)
    return 0;
  accord_device_acquire(device);
  size_t pooled = device->pool.held_bytes - device->pool.used_bytes;
  size_t bytes = device->operations->free_bytes(device) + pooled;
  accord_device_unlock(device);
  return bytes;
}

size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  ACCORD_ROUTINE("acc_get_property", SET);
  AccordDevice *device = find_device(dev_num, dev_type, &cause);
  if (!device)
    return 0;
  switch (property) {
  case acc_property_memory:
    return device->properties.memory;
  case acc_property_free_memory:
    return free_memory(device);
  case acc_property_shared_memory_support:
    return device->operations->shares_memory;
  default:
    return 0;
  }
}

const char *acc_get_property_string(int dev_num, acc_device_t dev_type,
                                    acc_device_property_t property) {
  ACCORD_ROUTINE("acc_get_property_string", SET);
  const AccordDevice *device = find_device(dev_num, dev_type, &cause);
  if (!device)
    return NULL;
  switch (property) {
  case acc_property_name:
    return device->properties.name;
  case acc_property_vendor:
    return device->properties.vendor;
  case acc_property_driver:
    return device->properties.driver;
  default:
    return NULL;
  }
}

int acc_get_default_async(void) {
  return (int)accord_queue_default();
}

void acc_set_default_async(int async_arg) {
  ACCORD_ROUTINE("acc_set_default_async", SET);
  accord_queue_set_default(async_arg, &cause);
}

static void wait_as_directive(const AccordCause *cause, AccordSetting setting, int queue, int async,
                              int number) {
  AccordConstruct *construct = accord_construct_open_routine(cause->site, cause->caller);
  accord_set(construct, ACCORD_ON_ALL, setting, queue);
  accord_set(construct, ACCORD_ON_ALL, ACCORD_SET_ASYNC, async);
  accord_set(construct, ACCORD_ON_ALL, ACCORD_SET_WAIT_DEVNUM, number);
  accord_enter(construct);
  accord_close(construct);
}

#define WAIT(name, parameters, setting, queue, async, number)                                      \
  void name parameters {                                                                           \
    ACCORD_ROUTINE(#name, WAIT);                                                                   \
    wait_as_directive(&cause, ACCORD_SET_##setting, queue, async, number);                         \
  }

enum { HERE = ACCORD_LAST_CHOICE, NOW = acc_async_sync };

WAIT(acc_wait, (int wait_arg), WAIT, wait_arg, NOW, HERE)
WAIT(acc_async_wait, (int wait_arg), WAIT, wait_arg, NOW, HERE)
WAIT(acc_wait_device, (int wait_arg, int dev_num), WAIT, wait_arg, NOW, dev_num)
WAIT(acc_wait_async, (int wait_arg, int async_arg), WAIT, wait_arg, async_arg, HERE)
WAIT(acc_wait_device_async, (int wait_arg, int async_arg, int dev_num), WAIT, wait_arg, async_arg,
     dev_num)
WAIT(acc_wait_all, (void), WAIT_ALL, 0, NOW, HERE)
WAIT(acc_async_wait_all, (void), WAIT_ALL, 0, NOW, HERE)
WAIT(acc_wait_all_device, (int dev_num), WAIT_ALL, 0, NOW, dev_num)
WAIT(acc_wait_all_async, (int async_arg), WAIT_ALL, 0, async_arg, HERE)
WAIT(acc_wait_all_device_async, (int async_arg, int dev_num), WAIT_ALL, 0, async_arg, dev_num)

static AccordDevice *numbered(int number, const AccordCause *cause) {
  AccordDevice *device = accord_device_current();
  ACCORD_EMIT(ACCORD_EVENT_CALL, .cause = *cause, .device = device);
  return number < 0 ? device : accord_device_get(device->operations, number, cause);
}

int acc_async_test(int wait_arg) {
  ACCORD_ROUTINE("acc_async_test", WAIT);
  return accord_queue_test(numbered(HERE, &cause), accord_queue_number(wait_arg, &cause), &cause);
}

int acc_async_test_device(int wait_arg, int dev_num) {
  ACCORD_ROUTINE("acc_async_test_device", WAIT);
  return accord_queue_test(numbered(dev_num, &cause), accord_queue_number(wait_arg, &cause),
                           &cause);
}

int acc_async_test_all(void) {
  ACCORD_ROUTINE("acc_async_test_all", WAIT);
  return accord_queue_test_all(numbered(HERE, &cause), &cause);
}

int acc_async_test_all_device(int dev_num) {
  ACCORD_ROUTINE("acc_async_test_all_device", WAIT);
  return accord_queue_test_all(numbered(dev_num, &cause), &cause);
}

static int wait_any(AccordDevice *device, int count, const int *queues, const AccordCause *cause) {
  if (count < 0)
    accord_fail(cause, acc_error_invalid_argument, "%s is given a count of %d", cause->site->text,
                count);
  for (bool has_queue = true; has_queue; sched_yield()) {
    has_queue = false;
    for (int i = 0; i < count; i++) {
      if (queues[i] == acc_async_sync)
        continue;
      has_queue = true;
      if (accord_queue_test(device, accord_queue_number(queues[i], cause), cause))
        return i;
    }
  }
  return -1;
}

int acc_wait_any(int count, int wait_arg[]) {
  ACCORD_ROUTINE("acc_wait_any", WAIT);
  return wait_any(numbered(HERE, &cause), count, wait_arg, &cause);
}

int acc_wait_any_device(int count, int wait_arg[], int dev_num) {
  ACCORD_ROUTINE("acc_wait_any_device", WAIT);
  return wait_any(numbered(dev_num, &cause), count, wait_arg, &cause);
}

// Starts the current device and takes its lock, if CUDA drives it.
static AccordDevice *acquire_cuda_device(void) {
  AccordDevice *device = accord_device_usable();
  if (!device || !device->operations->cuda)
    return NULL;
  accord_device_acquire(device);
  return device;
}

void *acc_get_current_cuda_device(void) {
  AccordDevice *device = acquire_cuda_device();
  if (!device)
    return NULL;
  void *handle = device->operations->cuda->handle(device);
  accord_device_unlock(device);
  return handle;
}

void *acc_get_current_cuda_context(void) {
  AccordDevice *device = acquire_cuda_device();
  if (!device)
    return NULL;
  void *context = device->operations->cuda->context(device);
  accord_device_unlock(device);
  return context;
}

void *acc_get_cuda_stream(int async_arg) {
  ACCORD_ROUTINE("acc_get_cuda_stream", SET);
  int64_t number = accord_queue_number(async_arg, &cause);
  AccordDevice *device = accord_device_usable();
  if (!device || device->operations->shares_memory)
    return NULL;
  accord_device_acquire(device);
  void *stream = device->operations->stream(accord_queue_get(device, number));
  accord_device_unlock(device);
  return stream;
}

int acc_set_cuda_stream(int async_arg, void *stream) {
  ACCORD_ROUTINE("acc_set_cuda_stream", SET);
  int64_t number = accord_queue_number(async_arg, &cause);
  AccordDevice *device = acquire_cuda_device();
  if (!device)
    return false;
  device->operations->cuda->set_stream(accord_queue_get(device, number), stream);
  accord_device_unlock(device);
  return true;
}
