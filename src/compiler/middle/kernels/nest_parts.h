// Brings what sets up and finishes a nest's private data into its kernel.
#ifndef ACCORD_MIDDLE_KERNELS_NEST_PARTS_H
#define ACCORD_MIDDLE_KERNELS_NEST_PARTS_H

#include "middle/loops/loops.h"

typedef struct NestParts NestParts;

// Instructions to build in front of.
typedef struct NestPlaces {
  Value host;       // before the launch
  Value head, tail; // in the kernel, before and after the nest
} NestPlaces;

// Surveys a kernels construct once, for all of its nests.
// Needs: the tokens that scheduling gave, and no kernel cut out yet.
// Spoils: nothing.
NestParts *nest_parts_find(Value function);
// Needs: a new block at each end of the nest's loop, with its `share` as the head.
// Spoils: the builder's place. A fold's result reaches the host through a cell.
void nest_parts_gather(const NestParts *parts, Value token, const Loop *loop, NestPlaces places);

#endif
