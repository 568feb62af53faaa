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
  int64_t parts;                // that each gang leaves in scratch, for reductions
  Value gang_bytes, lane_bytes; // of scratch, without the parts
  // What its team calls add. Each may be null.
  Value worker_bytes, row_length, has_unseen_gang_loop;
} Needs;

typedef struct Lowering {
  Value function;
  Nest *nests;           // list, by token
  bool is_kernel;        // and no routine, which has no header and no scratch
  bool may_choose_gangs; // the construct does not fix their number
  bool has_lanes, has_workers;
  Value thread, threads; // within the gang, 32 bits
  Value lane, lanes;     // within the worker
  struct BlockNest *nest_of_block;
  unsigned blocks_when_scoped;
  Set *per_lane; // memory of which every lane has its own copy, even where lanes run the same code
  ValueMap *needed_if; // for a write that the leader may leave out: when it may not
  Needs needs;
} Lowering;

// For a copy of the kernel, which leaves the kernel itself to other targets.
// Needs: a kernel as region_split leaves it.
// Spoils: nothing.
Lowering lowering_start(const Kernel *kernel);
// Makes every gang one lane.
void lowering_take_one_lane(Lowering *lowering);
// The nest whose token a fold or private memory has; null for NO_LOOP.
const Nest *lowering_nest_named_by(const Lowering *lowering, Value call);
Value *lowering_releases_of(Value storage);
// Whether each nest still has its share in the function, and so its loops as they were scheduled.
bool lowering_has_shares(const Lowering *lowering);
// Whether the sizes of scratch are known.
bool lowering_has_placed_storage(const Lowering *lowering);
// Erases the shares, which ends the nests.
// Needs: every other intrinsic lowered.
void lowering_finish(const Lowering *lowering);

#endif
