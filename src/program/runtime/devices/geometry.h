// The choice of gangs, workers and lanes for a launch. Any choice is correct that keeps the
// promises of abi/kernel.h and obeys a num_gangs which the program can see, so all of this is
// tuning. It rests on counts alone, and is the same in every run.
#ifndef ACCORD_RUNTIME_DEVICES_GEOMETRY_H
#define ACCORD_RUNTIME_DEVICES_GEOMETRY_H

#include "abi/machine.h"
#include "runtime/device.h"

// The limits of a GPU's grid.
static inline uint32_t accord_geometry_most_gangs(int dimension) {
  return dimension ? ACCORD_MOST_GANGS_IN_Y_OR_Z : ACCORD_MOST_GANGS_IN_X;
}

// These set the launch's geometry. A GPU takes two steps, because the number of gangs that it can
// hold at once depends on their size.

// Spoils: the sizes in the launch's shape that are hints, and scratch in its work that is not
// needed.
void accord_geometry_gpu_lanes(AccordLaunch *launch, uint32_t max_lanes, uint32_t multiprocessors);
// Needs: the lanes that the first step has set.
void accord_geometry_gpu_gangs(AccordLaunch *launch, uint64_t resident_gangs, size_t memory);
void accord_geometry_sim(AccordLaunch *launch, size_t memory);
void accord_geometry_cpu(AccordLaunch *launch, int threads);

// Makes accord_lane the gang with this number, counting the first dimension fastest.
static inline void accord_geometry_enter_gang(const AccordGeometry *geometry, uint64_t number) {
  for (int i = 0; i < 3; i++) {
    uint32_t count = accord_lane.gangs[i] = geometry->gangs[i];
    // Most launches have one dimension, and this spares them the division.
    uint64_t beyond = number >= count && count ? number / count : 0;
    accord_lane.gang[i] = number - beyond * count;
    number = beyond;
  }
}

#endif
