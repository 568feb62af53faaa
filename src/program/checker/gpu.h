// What the rest of the checker needs of its part for the nvidia device.
#ifndef ACCORD_CHECKER_GPU_H
#define ACCORD_CHECKER_GPU_H

#include "checker/region.h"

// Visits the GPUs' mappings that hold any of these host bytes. Their regions have no marks.
void accord_gpu_each_twin(char *start, size_t bytes, RegionVisitor *visit, void *context);

#endif
