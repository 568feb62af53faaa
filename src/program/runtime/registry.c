// Keeps the program's modules, their globals, and the state of their kernels.
#include "runtime/registry.h"

#include "runtime/explanations/fail.h"
#include "runtime/images.h"

#include <assert.h>
#include <stdlib.h>

typedef struct Entry {
  AccordModule *module;
  AccordKernelState *kernels;
  AccordNode *globals; // its nodes in the tree of globals
  bool is_withdrawn;
  struct Entry *next;
} Entry;

typedef AccordKernelState *_Atomic KernelSlot;

// Guards the entries and the tree. No device's lock is taken under it.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Entry *entries;
static AccordNode *globals;
static _Atomic uintptr_t lowest_global = UINTPTR_MAX, highest_global;
static _Atomic uint32_t all_flags;
static _Atomic uint64_t version;

static void add_globals(Entry *entry) {
  const AccordModule *module = entry->module;
  entry->globals = accord_host_allocate(module->global_count * sizeof *entry->globals);
  for (uint32_t i = 0; i < module->global_count; i++) {
    uintptr_t host = (uintptr_t)module->globals[i].host;
    accord_tree_insert(&globals, &entry->globals[i], host);
    if (host < lowest_global)
      lowest_global = host;
    if (host > highest_global)
      highest_global = host;
  }
}

void accord_registry_require_version(const AccordModule *module) {
  if (module->version != ACCORD_ABI_VERSION)
    accord_fail(
        NULL, acc_error_other,
        "an object was compiled for version %u of Accord's runtime interface, and this "
        "runtime has version %d\n"
        "  help: recompile every object and library of the program with one release of Accord",
        module->version, ACCORD_ABI_VERSION);
}

void accord_register_module(AccordModule *module) {
  accord_registry_require_version(module);
  pthread_mutex_lock(&lock);
  if (!module->state) {
    Entry *entry = accord_host_allocate(sizeof *entry);
    *entry = (Entry){.module = module, .next = entries};
    add_globals(entry);
    module->state = entries = entry;
    all_flags |= module->flags;
    version++;
  }
  pthread_mutex_unlock(&lock);
}

void accord_registry_withdraw(AccordModule *module) {
  pthread_mutex_lock(&lock);
  ((Entry *)module->state)->is_withdrawn = true;
  pthread_mutex_unlock(&lock);
}

void accord_registry_remove(AccordModule *module) {
  pthread_mutex_lock(&lock);
  Entry *entry = module->state, **link = &entries;
  while (*link && *link != entry)
    link = &(*link)->next;
  assert(*link);
  *link = entry->next;
  for (uint32_t i = 0; i < module->global_count; i++)
    accord_tree_remove(&globals, &entry->globals[i]);
  for (AccordKernelState *state = entry->kernels, *next; state; state = next) {
    next = state->next;
    free(state->kernel->state);
    state->kernel->state = NULL;
    free(state);
  }
  module->state = NULL;
  free(entry->globals);
  free(entry);
  version++;
  pthread_mutex_unlock(&lock);
}

static void add_to_program(AccordModule *module, void *context) {
  AccordProgram *program = context;
  program->devices &= module->devices;
  uint32_t lacking = accord_image_lacking_targets(module);
  program->lacking_targets |= lacking;
  if (lacking)
    program->lacking_module = module;
}

AccordProgram accord_registry_program(void) {
  AccordProgram program = {.devices = ACCORD_ON_ALL, .is_checked = accord_registry_is_checked()};
  accord_registry_each_module(add_to_program, &program);
  return program;
}

bool accord_registry_is_checked(void) {
  return all_flags & ACCORD_MODULE_CHECKED;
}

bool accord_registry_shares_heap(void) {
  return all_flags & ACCORD_MODULE_MANAGED;
}

bool accord_registry_sets_descriptors(void) {
  return all_flags & ACCORD_MODULE_SETS_DESCRIPTORS;
}

bool accord_registry_is_synchronous(void) {
  return all_flags & ACCORD_MODULE_SYNCHRONOUS;
}

// The bounds only widen, so a range outside them holds no global.
bool accord_registry_has_global(const char *start, const char *end) {
  if ((uintptr_t)end <= lowest_global || (uintptr_t)start > highest_global)
    return false;
  pthread_mutex_lock(&lock);
  const AccordNode *node = accord_tree_ceiling(globals, (uintptr_t)start);
  bool has_global = node && node->key < (uintptr_t)end;
  pthread_mutex_unlock(&lock);
  return has_global;
}

uint64_t accord_registry_version(void) {
  return version;
}

const AccordModule **accord_registry_list(void) {
  size_t count = 0;
  pthread_mutex_lock(&lock);
  for (Entry *entry = entries; entry; entry = entry->next)
    count++;
  const AccordModule **list =
      (const AccordModule **)accord_host_allocate((count + 1) * sizeof *list);
  const AccordModule **last = list;
  for (Entry *entry = entries; entry; entry = entry->next)
    if (!entry->is_withdrawn)
      *last++ = entry->module;
  pthread_mutex_unlock(&lock);
  return list;
}

void accord_registry_each_module(void (*visit)(AccordModule *module, void *context),
                                 void *context) {
  pthread_mutex_lock(&lock);
  for (Entry *entry = entries; entry; entry = entry->next)
    visit(entry->module, context);
  pthread_mutex_unlock(&lock);
}

void accord_registry_each_kernel(const AccordDevice *device,
                                 void (*visit)(AccordKernelState *state, void *context),
                                 void *context) {
  pthread_mutex_lock(&lock);
  for (Entry *entry = entries; entry; entry = entry->next)
    for (AccordKernelState *state = entry->kernels; state; state = state->next)
      if (state->device_index == device->index)
        visit(state, context);
  pthread_mutex_unlock(&lock);
}

static AccordKernelState *add_kernel(AccordKernel *kernel, int device_index) {
  pthread_mutex_lock(&lock);
  // A constructor of the program's may launch a kernel before its module's has run.
  accord_register_module(kernel->module);
  if (!kernel->state)
    __atomic_store_n(&kernel->state, accord_host_allocate(ACCORD_MAX_DEVICES * sizeof(KernelSlot)),
                     __ATOMIC_RELEASE);
  KernelSlot *slot = (KernelSlot *)kernel->state + device_index;
  if (!*slot) {
    Entry *entry = kernel->module->state;
    AccordKernelState *state = accord_host_allocate(sizeof *state + kernel->parameter_bytes);
    state->kernel = kernel;
    state->device_index = device_index;
    state->next = entry->kernels;
    *slot = entry->kernels = state;
  }
  pthread_mutex_unlock(&lock);
  return *slot;
}

// The slots, and then each state, are complete before they are published and do not change while
// the module is loaded, so a launch that finds them needs no lock.
AccordKernelState *accord_registry_kernel(AccordKernel *kernel, const AccordDevice *device) {
  KernelSlot *slots = __atomic_load_n(&kernel->state, __ATOMIC_ACQUIRE);
  if (slots && slots[device->index])
    return slots[device->index];
  return add_kernel(kernel, device->index);
}

void *accord_registry_translate_global(AccordDevice *device, const AccordGlobal *global) {
  assert(accord_device_is_locked(device));
  const AccordMapping *mapping = accord_present_find(&device->present, global->host);
  if (!mapping)
    mapping = accord_present_with_origin(&device->present, global->host);
  return mapping ? accord_mapping_translate(mapping, global->host) : NULL;
}

void accord_registry_fill_table(const AccordModule *module, AccordDevice *device, void *status,
                                void **table) {
  table[0] = status;
  for (uint32_t i = 0; i < module->global_count; i++)
    table[1 + i] = accord_registry_translate_global(device, &module->globals[i]);
}
