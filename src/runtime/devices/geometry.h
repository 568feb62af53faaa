// The choice of gangs, workers and lanes for a launch. Any choice is correct, but for num_gangs on
// a parallel construct, so all of this is tuning.
#ifndef ACCORD_RUNTIME_DEVICES_GEOMETRY_H
#define ACCORD_RUNTIME_DEVICES_GEOMETRY_H

#include "runtime/device.h"

// These set the launch's geometry. A GPU takes two steps, because the number of gangs that it can
// hold at once depends on their size.
void accord_geometry_gpu_lanes(AccordLaunch *launch, uint32_t max_lanes);
void accord_geometry_gpu_gangs(AccordLaunch *launch, uint64_t resident_gangs, size_t memory);
void accord_geometry_sim(AccordLaunch *launch, size_t memory);
void accord_geometry_cpu(AccordLaunch *launch, int threads);

static inline uint64_t accord_geometry_gang_count(const AccordGeometry *geometry) {
  return (uint64_t)geometry->gangs[0] * geometry->gangs[1] * geometry->gangs[2];
}

// Makes accord_lane the gang with this number, counting the first dimension fastest.
static inline void accord_geometry_enter_gang(const AccordGeometry *geometry, uint64_t number) {
  for (int i = 0; i < 3; i++) {
    bool is_last = number < geometry->gangs[i];
    accord_lane.gangs[i] = geometry->gangs[i];
    accord_lane.gang[i] = is_last ? number : number % geometry->gangs[i];
    number = is_last ? 0 : number / geometry->gangs[i];
  }
}

#endif
