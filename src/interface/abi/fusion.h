// The part of the interface by which a kernels construct asks whether neighbouring nests may share
// launches. As in abi.h, a change that an old object would notice needs a new ACCORD_ABI_VERSION.
#ifndef ACCORD_ABI_FUSION_H
#define ACCORD_ABI_FUSION_H

#include "abi/abi.h"

enum {
  ACCORD_MOST_FUSED_NESTS = 15,
  ACCORD_MOST_FUSED_LOOPS = 4, // in a nest
  ACCORD_MOST_FOOTPRINTS = 32,
  // Of all the nests that go side by side. With more, a launch costs little beside its work.
  ACCORD_MOST_SIDE_ITERATIONS = 1 << 20,
  ACCORD_ROUND_BITS = 4,
};

// One access. In the iteration (i, j, ...) of its nest, it touches at most `bytes` from `address` +
// i * strides[0] + j * strides[1] and so on.
typedef struct AccordFootprint {
  int64_t nest, writes, bytes, address;
  int64_t strides[ACCORD_MOST_FUSED_LOOPS];
} AccordFootprint;

// Nests, in their order, each of which is parallel by itself. Accesses that the language keeps
// apart from all other nests' are left out. Every field is a word.
typedef struct AccordFusion {
  // Either a lane runs the same iteration of each nest in turn, or else they go side by side, and
  // each lane has an iteration of one.
  int64_t is_in_step;
  int64_t nest_count, footprint_count;
  int64_t trips[ACCORD_MOST_FUSED_NESTS][ACCORD_MOST_FUSED_LOOPS]; // 1 for a loop that it lacks
  AccordFootprint footprints[ACCORD_MOST_FOOTPRINTS];              // by nest
} AccordFusion;

#pragma GCC visibility push(default)

// Puts the nests in rounds, each of which is one launch. The result is a row of numbers of
// ACCORD_ROUND_BITS, from its low end: how many rounds there are, and then each nest's, counted
// from 0. It is 0 if the nests must, or had better, have their own launches.
uint64_t accord_plan_fusion(const AccordConstruct *construct, const AccordFusion *fusion);

#pragma GCC visibility pop

#endif
