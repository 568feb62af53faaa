// Decides which device a thread uses.
#include "runtime/device.h"
#include "runtime/devices/nvidia.h"
#include "runtime/explanations/fail.h"
#include "runtime/images.h"
#include "runtime/lifetime.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// In order of preference.
static const AccordOperations *const types[] = {&accord_nvidia, &accord_multicore, &accord_host,
                                                &accord_sim};
enum { TYPE_COUNT = sizeof types / sizeof types[0] };

static AccordDevice *_Atomic devices[ACCORD_MAX_DEVICES];
static const AccordOperations *_Atomic default_type;
// Threads that have made no choice of their own follow the main thread.
static AccordDevice *_Atomic main_choice;
static _Atomic int thread_count;
static _Atomic bool is_sim_called_nvidia;

static _Thread_local AccordDevice *current;
static _Thread_local AccordDevice *chosen[TYPE_COUNT];
static _Thread_local bool is_counted, has_named_number[TYPE_COUNT];
static _Thread_local int64_t shared_number = -1;

static int type_index(const AccordOperations *operations) {
  return __builtin_ctz(operations->bit);
}

int accord_device_count(const AccordOperations *operations) {
  const char *reason;
  int count = operations ? operations->count(&reason) : 0;
  if (operations == &accord_nvidia)
    accord_driver_warn_if_broken();
  return count < ACCORD_MAX_DEVICES_OF_TYPE ? count : ACCORD_MAX_DEVICES_OF_TYPE;
}

static const AccordOperations *preferred_type(void) {
  AccordProgram program = accord_registry_program();
  if (program.is_checked)
    return &accord_sim;
  if (program.without_ptx && (program.devices & ~ACCORD_ON_NVIDIA) &&
      accord_device_count(&accord_nvidia))
    accord_warn("the GPU is not used, because %s has no code for it: %s", program.without_ptx->file,
                (const char *)accord_image_data(program.without_ptx, ACCORD_FORMAT_REASON));
  for (int i = 0; i < TYPE_COUNT; i++)
    if ((program.devices & types[i]->bit) && accord_device_count(types[i]))
      return types[i];
  for (int i = 0; i < TYPE_COUNT; i++)
    if (program.devices & types[i]->bit)
      return types[i];
  return program.without_ptx ? &accord_nvidia : &accord_host;
}

static const AccordOperations *named_type(const char *setting) {
  const char *name = setting + strspn(setting, " \t");
  size_t length = strcspn(name, " \t");
  if (length == strlen("default") && !strncasecmp(name, "default", length))
    return preferred_type();
  if (length == strlen("not_host") && !strncasecmp(name, "not_host", length))
    return &accord_nvidia;
  for (int i = 0; i < TYPE_COUNT; i++)
    if (length == strlen(types[i]->name) && !strncasecmp(name, types[i]->name, length))
      return types[i];
  accord_fail(NULL, acc_error_device_type_unavailable,
              "ACC_DEVICE_TYPE is `%s`, which is not one of nvidia, multicore, host and sim",
              setting);
}

static const AccordOperations *get_default_type(void) {
  if (!default_type) {
    const char *name = accord_settings()->device_type;
    default_type = name ? named_type(name) : preferred_type();
  }
  return default_type;
}

const AccordOperations *accord_device_type(acc_device_t type) {
  if (type == acc_device_default)
    return get_default_type();
  if (type == acc_device_current)
    return accord_device_current()->operations;
  if (type == acc_device_nvidia || type == acc_device_not_host) {
    const AccordDevice *device = current ? current : main_choice;
    bool is_on_sim = device && device->operations == &accord_sim;
    return is_on_sim || get_default_type() == &accord_sim ? &accord_sim : &accord_nvidia;
  }
  for (int i = 0; i < TYPE_COUNT; i++)
    if (types[i]->type == type)
      return types[i];
  return NULL;
}

static void require_device(const AccordOperations *operations, int64_t number,
                           const AccordCause *cause) {
  const char *reason = "";
  if (!operations->count(&reason))
    accord_fail(cause, acc_error_device_type_unavailable,
                "there is no %s device: %s\n"
                "  help: `accord devices` lists what there is; ACC_DEVICE_TYPE=sim imitates a GPU",
                operations->name, reason);
  int count = accord_device_count(operations);
  if (number >= count)
    accord_fail(cause, acc_error_device_unavailable,
                "there is no %s device %ld: there %s %d, numbered from 0", operations->name, number,
                count == 1 ? "is" : "are", count);
}

static AccordDevice *numbered(const AccordOperations *operations, int64_t number,
                              const AccordCause *cause) {
  require_device(operations, number, cause);
  int first = type_index(operations) * ACCORD_MAX_DEVICES_OF_TYPE;
  return accord_lifetime_device(&devices[first + number], operations, first + (int)number);
}

// A number that OpenACC was given, by the program or by the environment, comes first.
static void follow_libraries(const AccordOperations *operations) {
  int index = type_index(operations);
  bool follows = operations->new_choice && !has_named_number[index] && shared_number < 0 &&
                 accord_settings()->device_number < 0 && !accord_is_failing;
  int number = follows ? operations->new_choice() : -1;
  if (number >= 0)
    chosen[index] = numbered(operations, number, NULL);
}

static AccordDevice *last_choice(const AccordOperations *operations) {
  follow_libraries(operations);
  if (chosen[type_index(operations)])
    return chosen[type_index(operations)];
  if (shared_number >= 0 && shared_number < accord_device_count(operations))
    return numbered(operations, shared_number, NULL);
  AccordDevice *followed = main_choice;
  return followed && followed->operations == operations ? followed : NULL;
}

AccordDevice *accord_device_get(const AccordOperations *operations, int64_t number,
                                const AccordCause *cause) {
  const char *reason;
  AccordDevice *last =
      number == ACCORD_LAST_CHOICE && operations->count(&reason) ? last_choice(operations) : NULL;
  if (last)
    return last;
  if (number < 0 && !operations->shares_memory)
    number = accord_settings()->device_number;
  return numbered(operations, number < 0 ? 0 : number, cause);
}

static AccordDevice *main_device(void) {
  if (!is_counted) {
    is_counted = true;
    thread_count++;
  }
  if (!main_choice) {
    AccordDevice *none = NULL;
    atomic_compare_exchange_strong(
        &main_choice, &none, accord_device_get(get_default_type(), ACCORD_FIRST_CHOICE, NULL));
  }
  return main_choice;
}

AccordDevice *accord_device_current(void) {
  AccordDevice *device = current ? current : main_device();
  const AccordOperations *operations = device->operations;
  if (!operations->select || accord_is_failing)
    return device;
  AccordDevice *wanted = last_choice(operations);
  if (wanted && wanted != device)
    accord_device_choose(device = wanted);
  if (device->is_started)
    operations->select(device);
  return device;
}

void accord_device_note_type(acc_device_t type) {
  if (type != acc_device_current && type != acc_device_none &&
      accord_device_type(type) == &accord_sim)
    is_sim_called_nvidia = type == acc_device_nvidia;
}

acc_device_t acc_get_device_type(void) {
  const AccordOperations *operations = accord_device_current()->operations;
  return operations == &accord_sim && is_sim_called_nvidia ? acc_device_nvidia : operations->type;
}

void accord_device_note_number(const AccordOperations *operations, bool is_named) {
  has_named_number[type_index(operations)] = is_named;
}

void accord_device_share_number(int64_t number) {
  shared_number = number;
  memset((void *)chosen, 0, sizeof chosen);
}

void accord_device_choose(AccordDevice *device) {
  thread_count += !is_counted;
  is_counted = true;
  current = chosen[type_index(device->operations)] = device;
  if (gettid() == getpid())
    main_choice = device;
}

AccordDevice *accord_device_started(int index) {
  AccordDevice *device = devices[index];
  return device && device->is_started ? device : NULL;
}

bool accord_device_is_contended(void) {
  return thread_count > 1;
}

void accord_describe_devices(FILE *output) {
  for (int i = 0; i < TYPE_COUNT; i++) {
    const char *reason = "";
    int count = types[i]->count(&reason) ? accord_device_count(types[i]) : 0;
    if (!count)
      fprintf(output, "%-12s missing: %s\n", types[i]->name, reason);
    for (int number = 0; number < count; number++) {
      AccordProperties properties = {0};
      types[i]->describe(number, &properties);
      fprintf(output, "%-9s %2d %s, %s; %s\n", types[i]->name, number, properties.name,
              accord_text_size(properties.memory).text, properties.driver);
    }
  }
  fprintf(output, "default      %s\n", get_default_type()->name);
}
