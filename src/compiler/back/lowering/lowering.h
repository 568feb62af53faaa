// What the passes share that turn a kernel's nests and intrinsics into plain code.
#ifndef ACCORD_BACK_LOWERING_LOWERING_H
#define ACCORD_BACK_LOWERING_LOWERING_H

#include "middle/intrinsics.h"
#include "middle/kernels/kernel.h"

// Calls that stand for the kernel's header and its shared memory until its entry point is made.
#define CALL_SCRATCH "accord.scratch"
#define CALL_COUNTERS "accord.counters"
#define CALL_CHECKS "accord.checks"
#define CALL_SHARED "accord.shared"

// What a launch must provide. The sizes are computed from the kernel's arguments.
typedef struct Needs {
  unsigned flags; // ACCORD_KERNEL_*
  int64_t shared_bytes;
  int64_t partials;             // reductions across gangs
  Value gang_bytes, lane_bytes; // of scratch, without the partials
} Needs;

typedef struct Lowering {
  Value function;
  Nest *nests;
  bool is_kernel;
  bool may_choose_gangs; // the construct does not fix their number
  bool has_lanes, has_workers;
  Value thread, threads; // within the gang, 32 bits
  Value lane, lanes;     // within the worker
  struct BlockNest *nest_of_block;
  Set *per_lane; // memory of which every lane has its own copy, even where lanes run the same code
  Needs needs;
} Lowering;

// For a copy of the kernel, which leaves the kernel itself to other targets.
Lowering lowering_start(const Kernel *kernel);

#endif
