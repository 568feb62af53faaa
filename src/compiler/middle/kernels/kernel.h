// A kernel: the part of a region that one launch runs, still free of any target.
#ifndef ACCORD_MIDDLE_KERNELS_KERNEL_H
#define ACCORD_MIDDLE_KERNELS_KERNEL_H

#include "middle/loops/schedule.h"

typedef struct Kernel {
  const Region *region;
  Value function;
  Value call;  // in the region's function, until it becomes a launch
  Nest *nests; // by token
  Location location;
  // Of a tiled version (back/tiling), whose function is for lanes alone.
  unsigned flags;         // ACCORD_KERNEL_*, that its code already needs
  struct Kernel *for_cpu; // with the same parameters
} Kernel;

// A pointer that a kernel follows; see AccordPath.
typedef struct KernelPath {
  const char *text;
  Location where;
  ptrdiff_t parent;
  int64_t offset;
} KernelPath;

// Cuts the kernels out of a scheduled region. What remains runs on the host, with device addresses.
// Needs: the nests that scheduling gave, untouched since, and no `loop` intrinsic.
// Spoils: that list, as each kernel numbers its own nests anew, and any forest of the region.
Kernel **region_split(Region *region, Nest *nests);
// Makes what remains reach the device's memory through the runtime.
// Needs: a region that is split, whose kernels are still calls.
// Spoils: its `result`, `storage` and `release` intrinsics and its variables, which are replaced.
void region_finish_host_code(const Region *region);
// Lists the pointers that the kernel follows, given where each argument lies in its parameters.
// Needs: the kernel's call, not yet made a launch.
// Spoils: nothing.
KernelPath *kernel_find_paths(const Kernel *kernel, const int64_t *offsets);

#endif
