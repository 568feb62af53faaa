// The modules of the program, and what the runtime keeps for their kernels.
#ifndef ACCORD_RUNTIME_REGISTRY_H
#define ACCORD_RUNTIME_REGISTRY_H

#include "runtime/device.h"

// What holds for all modules loaded so far.
typedef struct AccordProgram {
  uint32_t devices; // that all were compiled for
  bool is_checked;
  // The ACCORD_TARGET_* bits for which some module was to have code and has none, and one such.
  uint32_t lacking_targets;
  const AccordModule *lacking_module;
} AccordProgram;

// What multicore has learnt of a kernel whose atomic updates are not all combined.
typedef struct AccordContention {
  bool is_possible, is_better_alone;
  uint64_t launches, next_trial;
  double shared_nanoseconds; // of an iteration on all threads, in the latest trial
  double lead;               // in nanoseconds: what one thread has saved since then
} AccordContention;

// One kernel on one device. The device's lock guards it, but for what is multicore's.
typedef struct AccordKernelState {
  AccordKernel *kernel;
  struct AccordKernelState *next; // of the same module
  int device_index;
  // nvidia
  void *image, *function;
  uint32_t flags; // the kernel's, as they are for the code that is loaded
  uint32_t max_lanes, occupancy_lanes, occupancy_shared_bytes, resident_gangs;
  // multicore: the time of one iteration, once measured
  _Atomic int64_t picoseconds;
  AccordContention contention; // used only while one thread launches kernels
  // The latest launch, kept to explain a fault.
  const AccordSite *site;
  int64_t queue_number;
  uint64_t ticket, serial; // its place on the queue, and among the device's launches
  char parameters[];
} AccordKernelState;

// The addresses of a shared library.
typedef struct AccordExtent {
  uintptr_t start, end;
} AccordExtent;

static inline bool accord_extent_holds(AccordExtent extent, const void *address) {
  return extent.start <= (uintptr_t)address && (uintptr_t)address < extent.end;
}

// Ends the program for a module of another release, of which no other field may be read.
void accord_registry_require_version(const AccordModule *module);
// Leaves it out of accord_registry_list from now on.
// Needs: a registered module.
void accord_registry_withdraw(AccordModule *module);
// Needs: a registered module, of which no device keeps anything.
// Spoils: the state of its kernels.
void accord_registry_remove(AccordModule *module);
AccordProgram accord_registry_program(void);
bool accord_registry_is_checked(void);
bool accord_registry_is_synchronous(void);
bool accord_registry_shares_heap(void);
bool accord_registry_sets_descriptors(void);
// Whether a device routine uses a global in this range.
bool accord_registry_has_global(const char *start, const char *end);
// Changes whenever a module comes or goes.
uint64_t accord_registry_version(void);

// The modules, the latest first, and then a null. The caller frees the list. While it holds the
// lock of a started device that has memory of its own, none of them is unloaded.
const AccordModule **accord_registry_list(void);

// These hold the registry's lock while they visit. It is recursive.
// Needs: a visitor that takes no device's lock which its thread does not hold already.
void accord_registry_each_module(void (*visit)(AccordModule *module, void *context), void *context);
void accord_registry_each_kernel(const AccordDevice *device,
                                 void (*visit)(AccordKernelState *state, void *context),
                                 void *context);

// The kernel's state on this device, which lasts until its module is unloaded. The first call
// registers the module if need be.
AccordKernelState *accord_registry_kernel(AccordKernel *kernel, const AccordDevice *device);
// The global's device copy, or null if it has none.
// Needs: the device's lock.
void *accord_registry_translate_global(AccordDevice *device, const AccordGlobal *global);
// Writes the module's table, as abi/kernel.h lays it out.
// Needs: the device's lock, and room for 1 + global_count addresses.
void accord_registry_fill_table(const AccordModule *module, AccordDevice *device, void *status,
                                void **table);

#endif
