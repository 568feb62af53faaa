// Follows a failed kernel's pointers as the device would have, to find those that were bad.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_PATHS_H
#define ACCORD_RUNTIME_EXPLANATIONS_PATHS_H

#include "runtime/data/data.h"

// Those after SOUND are faults, and the later ones are the likelier to have stopped a kernel.
typedef enum AccordStepVerdict {
  ACCORD_STEP_UNKNOWN, // or not reached
  ACCORD_STEP_SOUND,
  ACCORD_STEP_NULL,
  ACCORD_STEP_UNSET,   // its parent was created on the device, not copied
  ACCORD_STEP_DELETED, // it was attached to a device copy that is gone
  ACCORD_STEP_HOST_ADDRESS,
} AccordStepVerdict;

// What one of the kernel's paths held.
typedef struct AccordStep {
  const AccordPath *path;
  AccordStepVerdict verdict;
  char *value;
  char *host_value; // what the host has in its place
  bool has_host_value;
  bool is_in_managed_memory;
  const AccordMapping *parent; // that it is stored in, which may have ended
  const AccordAttachment *attachment;
} AccordStep;

// One step for each of the kernel's paths. The caller frees them.
// Needs: the device's lock, for as long as the steps are used.
// Spoils: nothing. It calls nothing on a device that a fault may have ended.
AccordStep *accord_paths_follow(AccordDevice *device, const AccordKernel *kernel,
                                const char *parameters);
// Whether the address is in the device's memory, by the same means.
bool accord_paths_is_in_device(AccordDevice *device, const void *address);

#endif
