// The choice of a gang's workers and lanes, and what it shares with that of the gangs in
// geometry.c.
#ifndef ACCORD_RUNTIME_DEVICES_GEOMETRY_LANES_H
#define ACCORD_RUNTIME_DEVICES_GEOMETRY_LANES_H

#include "runtime/device.h"

#include <sys/param.h>

// A gang's scratch that is no larger holds only its parts of reductions.
enum { MOST_BYTES_OF_PARTS = 256 };

// What a device offers a kernel. A gang's lanes are always whole warps.
typedef struct AccordRoom {
  uint64_t usual_lanes, flat_lanes, slice_lanes, most_lanes; // of a gang
  uint64_t least_gangs;                                      // that keep all of it busy
  uint64_t lanes_at_once;                                    // the same
} AccordRoom;

// Gives the lanes that abi/kernel.h promises for the kernel's flags, and the gangs too for slices.
// Spoils: the sizes in the launch's shape that are hints, and scratch in its work that is not
// needed.
void accord_geometry_choose_lanes(AccordLaunch *launch, const AccordRoom *room);

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

// What a clause asks for, if it is there.
static inline uint64_t hint(int64_t value, uint64_t otherwise, uint64_t limit) {
  uint64_t wanted = value > 0 ? (uint64_t)value : otherwise;
  return MIN(wanted, limit);
}

static inline bool has(const AccordLaunch *launch, uint32_t flag) {
  return launch->site->kind != ACCORD_SITE_SERIAL && (launch->kernel->flags & flag);
}

static inline bool asks_for_gangs(const AccordLaunch *launch) {
  const int64_t *asked = launch->shape.gangs;
  return launch->site->kind == ACCORD_SITE_PARALLEL &&
         (asked[0] > 0 || asked[1] > 0 || asked[2] > 0);
}

static inline bool is_sliced(const AccordLaunch *launch) {
  return has(launch, ACCORD_KERNEL_SLICES) && launch->geometry.gangs[1] > 1;
}

#endif
