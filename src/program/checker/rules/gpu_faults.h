// Reports the accesses that a GPU's checked kernels have judged themselves.
#ifndef ACCORD_CHECKER_RULES_GPU_FAULTS_H
#define ACCORD_CHECKER_RULES_GPU_FAULTS_H

#include "abi/gpu_check.h"
#include "checker/state/gpu_blocks.h"
#include "runtime/device.h"

// Stops the program at the first fault in the report that is a real one. `has_failed` says whether
// the kernel has. Returns whether there was any other.
// Needs: the device's lock, and a launch of a checked kernel that has been waited for.
// Spoils: nothing.
bool accord_gpu_faults_judge(AccordDevice *device, const GpuBlocks *blocks,
                             const AccordLaunch *launch, const AccordGpuReport *report,
                             bool has_failed);

#endif
