// What the compiler needs of a target. The runtime's counterpart is AccordOperations.
#ifndef ACCORD_BACK_TARGETS_TARGET_H
#define ACCORD_BACK_TARGETS_TARGET_H

#include "back/device_code.h"

#include <llvm-c/TargetMachine.h>

// The unit's device code on its way through one target.
typedef struct Build {
  const DeviceCode *code;
  Value table;          // in the host's module; see AccordModule
  LLVMModuleRef module; // the target's copy of the code
  // What `lower` leaves for `emit`.
  LLVMTargetMachineRef machine;
  AccordStackNeeds stack;
  const struct StoredUnit *stored; // for inlining across files, or null
  const char *why_not;             // there can be no code, or null
} Build;

typedef struct Target {
  unsigned devices;   // ACCORD_ON_* bits; it is built if the options name one of them
  const char *suffix; // that its versions of routines have, where other files can call them

  // Adds the kernel's own images, and the functions that they name, to the host's module. `kernel`
  // is null for CUDA Fortran, whose version for lanes is the user's code. May be null.
  void (*lower_kernel)(EntryPoint *entry, const Kernel *kernel);
  // Fits the target's copy of the device code, which is current, to the target. If this is null,
  // the target's kernels stay among the host's code, and there is no copy.
  void (*lower)(Build *build);
  // Puts the result into the host's module, which is current, and ends the copy. Gives the image
  // that holds all of the unit's kernels, or null if each has its own.
  Value (*emit)(Build *build);
} Target;

extern const Target target_nvidia, target_sim, target_cpu;

#endif
