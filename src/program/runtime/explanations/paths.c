// Works out from the parameters and the present table what each of a kernel's pointers held.
#include "runtime/explanations/paths.h"

#include "abi/machine.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <assert.h>
#include <string.h>

typedef struct Walk {
  AccordDevice *device;
  const AccordKernel *kernel;
  const char *parameters;
  AccordStep *steps;
} Walk;

bool accord_paths_is_in_device(AccordDevice *device, const void *address) {
  if (device->operations->has_readable_memory)
    return device->operations->is_device_address(device, address);
  return accord_present_at_address(&device->present, address) ||
         accord_pool_owns(&device->pool, address) ||
         accord_pool_owns(&device->visible_pool, address);
}

static AccordStepVerdict judge(AccordDevice *device, const char *value) {
  if ((uintptr_t)value < ACCORD_NULL_BYTES)
    return ACCORD_STEP_NULL;
  if (accord_paths_is_in_device(device, value) || accord_heap_is_managed(value))
    return ACCORD_STEP_SOUND;
  return accord_host_is_readable(value) ? ACCORD_STEP_HOST_ADDRESS : ACCORD_STEP_UNKNOWN;
}

static bool read_pointer(char **value, const char *address) {
  return accord_host_read((void *)value, address, sizeof *value);
}

// The mapping that held this device address, if none holds it now.
static const AccordPastMapping *ended_mapping(AccordDevice *device, const char *address) {
  if (accord_present_at_address(&device->present, address))
    return NULL;
  return accord_present_past(&device->present, address);
}

// Whether the device's copy of the pointer never had a value. Where that copy can be read and
// equals the host's, an update has given it one.
static bool is_unset(const AccordDevice *device, const AccordStep *step) {
  const AccordOperand *operand = step->parent->cause.operand;
  bool was_created =
      operand && (operand->action == ACCORD_CREATE || operand->action == ACCORD_COPYOUT);
  bool was_updated = device->operations->has_readable_memory && step->value == step->host_value;
  return was_created && !was_updated;
}

static AccordStepVerdict judge_member(AccordDevice *device, const AccordStep *step) {
  AccordStepVerdict verdict = judge(device, step->value);
  if (step->attachment && ended_mapping(device, step->value))
    return ACCORD_STEP_DELETED;
  if (!step->attachment && verdict != ACCORD_STEP_SOUND && is_unset(device, step))
    return ACCORD_STEP_UNSET;
  return verdict;
}

// A GPU's memory is gone with its kernel, so the value is inferred: it is that of the attachment,
// or else the host's. The data of an asynchronous construct may have been unmapped while its kernel
// was still queued, and if it had attachments then nothing can be inferred.
static void load_member(AccordDevice *device, AccordStep *step, char *address) {
  const AccordPastMapping *past = ended_mapping(device, address);
  step->parent = past ? &past->mapping : accord_present_at_address(&device->present, address);
  if (!step->parent)
    return;
  char *holder = step->parent->start + (address - step->parent->address);
  step->attachment = accord_data_attachment(step->parent, holder);
  step->has_host_value = read_pointer(&step->host_value, holder);
  step->value = step->attachment ? step->attachment->image[0] : step->host_value;
  bool is_known = step->has_host_value && !(past && past->mapping.has_had_attachments);
  if (device->operations->has_readable_memory)
    is_known = read_pointer(&step->value, address);
  if (is_known)
    step->verdict = judge_member(device, step);
}

// For a pointer of which there is one copy.
static void take_value(AccordDevice *device, AccordStep *step, char *value) {
  step->value = step->host_value = value;
  step->has_host_value = true;
  step->verdict = judge(device, value);
}

static void load_managed(AccordDevice *device, AccordStep *step, char *address) {
  char *value;
  step->is_in_managed_memory = true;
  if (read_pointer(&value, address))
    take_value(device, step, value);
}

static void load_parameter(const Walk *walk, AccordStep *step) {
  char *value;
  int64_t offset = step->path->offset;
  if (offset < 0 || offset + sizeof value > walk->kernel->parameter_bytes)
    return;
  memcpy((void *)&value, walk->parameters + offset, sizeof value);
  take_value(walk->device, step, value);
}

// A step has its path before its parent is followed, so each is entered once.
static const AccordStep *follow(const Walk *walk, uint32_t number) {
  assert(number < walk->kernel->path_count);
  AccordStep *step = &walk->steps[number];
  if (step->path)
    return step;
  const AccordPath *path = step->path = &walk->kernel->paths[number];
  if (path->parent < 0) {
    load_parameter(walk, step);
    return step;
  }
  const AccordStep *parent = follow(walk, path->parent);
  if (parent->verdict != ACCORD_STEP_SOUND)
    return step;
  if (accord_heap_is_managed(parent->value))
    load_managed(walk->device, step, parent->value + path->offset);
  else
    load_member(walk->device, step, parent->value + path->offset);
  return step;
}

AccordStep *accord_paths_follow(AccordDevice *device, const AccordKernel *kernel,
                                const char *parameters) {
  assert(accord_device_is_locked(device));
  AccordStep *steps = accord_host_allocate(kernel->path_count * sizeof *steps);
  for (uint32_t i = 0; i < kernel->path_count; i++)
    follow(&(Walk){device, kernel, parameters, steps}, i);
  return steps;
}
