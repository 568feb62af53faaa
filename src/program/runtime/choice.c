// Decides which device a thread uses.
#include "runtime/choice.h"

#include "runtime/devices/types.h"
#include "runtime/explanations/fail.h"
#include "runtime/images.h"
#include "runtime/registry.h"
#include "runtime/settings.h"
#include "runtime/tools/tools.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

static const AccordOperations *_Atomic default_type;
// Threads that have made no choice of their own follow the main thread.
static AccordDevice *_Atomic main_choice;
static _Atomic int thread_count;
static _Atomic bool is_stand_in_renamed; // the program chose it by the name that it stands in for

static _Thread_local AccordDevice *current;
static _Thread_local AccordDevice *chosen[ACCORD_DEVICE_TYPES];
static _Thread_local bool is_counted, has_named_number[ACCORD_DEVICE_TYPES];
static _Thread_local int64_t shared_number = -1;

int accord_device_count(const AccordOperations *operations) {
  const char *reason;
  if (!operations)
    return 0;
  int count = operations->count(&reason);
  if (operations->warn_if_broken)
    operations->warn_if_broken();
  return MIN(count, ACCORD_MAX_DEVICES_OF_TYPE);
}

// The type that can run only targets for which code is lacking, or null.
static const AccordOperations *type_without_code(const AccordProgram *program) {
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if (!(accord_types[i]->targets() & ~program->lacking_targets))
      return accord_types[i];
  return NULL;
}

// A type is taken even if it has no device or no code, when nothing better is left: the error at
// its first use then says what is missing.
static const AccordOperations *preferred_type(void) {
  AccordProgram program = accord_registry_program();
  if (program.is_checked)
    return accord_checking_type;
  const AccordOperations *spoiled = type_without_code(&program);
  if (spoiled) {
    assert(program.lacking_module);
    program.devices &= ~spoiled->bit;
    if (!program.devices)
      return spoiled;
    if (accord_device_count(spoiled))
      accord_warn("the GPU is not used, because %s has no code for it: %s",
                  program.lacking_module->file,
                  (const char *)accord_image_data(program.lacking_module, ACCORD_FORMAT_REASON));
  }
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if ((program.devices & accord_types[i]->bit) && accord_device_count(accord_types[i]))
      return accord_types[i];
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if (program.devices & accord_types[i]->bit)
      return accord_types[i];
  return accord_local_type;
}

// Whether the setting's first word is this name, in either case.
static bool names(const char *setting, const char *name) {
  const char *word = setting + strspn(setting, " \t");
  size_t length = strcspn(word, " \t");
  return length == strlen(name) && !strncasecmp(word, name, length);
}

static const AccordOperations *named_type(const char *setting) {
  if (names(setting, "default"))
    return preferred_type();
  if (names(setting, "not_host"))
    return accord_accelerator_type;
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if (names(setting, accord_types[i]->name))
      return accord_types[i];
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

static bool is_in_use(const AccordOperations *operations) {
  const AccordDevice *device = current ? current : main_choice;
  return (device && device->operations == operations) || get_default_type() == operations;
}

const AccordOperations *accord_device_type(acc_device_t type) {
  if (type == acc_device_none)
    return NULL;
  if (type == acc_device_default)
    return get_default_type();
  if (type == acc_device_current)
    return accord_device_current()->operations;
  if (type == acc_device_not_host)
    type = accord_accelerator_type->type;
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if (accord_types[i]->stands_in_for == type && is_in_use(accord_types[i]))
      return accord_types[i];
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++)
    if (accord_types[i]->type == type)
      return accord_types[i];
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
  AccordDevice *device = accord_device_find(operations, (int)number);
  if (device)
    return device;
  // Tools are to hear of everything that happens on a device.
  accord_tools_start();
  assert(accord_types[accord_type_index(operations)] == operations);
  return accord_device_make(operations, (int)number);
}

// A number that OpenACC was given, by the program or by the environment, comes first.
static void follow_libraries(const AccordOperations *operations) {
  int index = accord_type_index(operations);
  bool follows = operations->new_choice && !has_named_number[index] && shared_number < 0 &&
                 accord_settings()->device_number < 0 && !accord_is_failing;
  if (!follows)
    return;
  int number = operations->new_choice();
  if (number >= 0)
    chosen[index] = numbered(operations, number, NULL);
}

// Null if neither this thread nor the main one has chosen a device of this type.
static AccordDevice *last_choice(const AccordOperations *operations) {
  follow_libraries(operations);
  if (chosen[accord_type_index(operations)])
    return chosen[accord_type_index(operations)];
  if (shared_number >= 0 && shared_number < accord_device_count(operations))
    return numbered(operations, shared_number, NULL);
  AccordDevice *followed = main_choice;
  return followed && followed->operations == operations ? followed : NULL;
}

AccordDevice *accord_device_get(const AccordOperations *operations, int64_t number,
                                const AccordCause *cause) {
  const char *reason;
  if (number == ACCORD_LAST_CHOICE && operations->count(&reason)) {
    AccordDevice *last = last_choice(operations);
    if (last)
      return last;
  }
  if (number < 0 && !operations->shares_memory)
    number = accord_settings()->device_number;
  return numbered(operations, MAX(number, 0), cause);
}

AccordDevice *accord_device_local(void) {
  return accord_device_get(accord_local_type, 0, NULL);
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

AccordDevice *accord_device_usable(void) {
  return accord_is_failing ? NULL : accord_device_current();
}

void accord_device_note_type(acc_device_t type) {
  if (type == acc_device_current || type == acc_device_none)
    return;
  const AccordOperations *operations = accord_device_type(type);
  assert(operations);
  if (operations->stands_in_for != acc_device_none)
    is_stand_in_renamed = type == operations->stands_in_for;
}

acc_device_t acc_get_device_type(void) {
  const AccordOperations *operations = accord_device_current()->operations;
  if (operations->stands_in_for != acc_device_none && is_stand_in_renamed)
    return operations->stands_in_for;
  return operations->type;
}

void accord_device_note_number(const AccordOperations *operations, bool is_named) {
  has_named_number[accord_type_index(operations)] = is_named;
}

void accord_device_share_number(int64_t number) {
  shared_number = number;
  memset((void *)chosen, 0, sizeof chosen);
}

void accord_device_choose(AccordDevice *device) {
  thread_count += !is_counted;
  is_counted = true;
  current = chosen[accord_type_index(device->operations)] = device;
  if (gettid() == getpid())
    main_choice = device;
}

bool accord_device_is_contended(void) {
  return thread_count > 1;
}

void accord_describe_devices(FILE *output) {
  for (int i = 0; i < ACCORD_DEVICE_TYPES; i++) {
    const char *reason = "";
    if (!accord_types[i]->count(&reason)) {
      fprintf(output, "%-12s missing: %s\n", accord_types[i]->name, reason);
      continue;
    }
    for (int number = 0; number < accord_device_count(accord_types[i]); number++) {
      AccordProperties properties = {0};
      accord_types[i]->describe(number, &properties);
      fprintf(output, "%-9s %2d %s, %s; %s\n", accord_types[i]->name, number, properties.name,
              accord_text_size(properties.memory).text, properties.driver);
    }
  }
  fprintf(output, "default      %s\n", get_default_type()->name);
}
