// Runs the targets that the options ask for.
#ifndef ACCORD_BACK_TARGETS_TARGETS_H
#define ACCORD_BACK_TARGETS_TARGETS_H

#include "back/device_code.h"

// `kernel` is null for CUDA Fortran.
// Needs: the version for lanes, and no record yet.
// Spoils: nothing.
void targets_lower_kernel(EntryPoint *entry, const Kernel *kernel);
// Gives the list of the module's images.
// Needs: a host's module that is finished but for its record, since it gains code that no pass of
// the host's may touch.
// Spoils: the declarations that stood for sim's kernels.
Value *targets_emit(const DeviceCode *code, Value table);

#endif
