// Lets a kernel set the width of its own workers, where the length of their rows is in the device's
// memory, as a member is. It is launched with one worker, and divides that as a launch would have
// (runtime/devices/geometry_lanes.c).
//
// All lanes read the same counts, and so agree on the width. It is a power of two up to a warp or
// else the whole gang, which is all that a worker's barriers and reductions need.
#include "back/lowering/widths.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"
#include "middle/loops/team_calls.h"

#include <assert.h>

// Whether the rows' loops have counts from before the gang nest, of which the launch lacks one.
static bool are_known_only_here(const Lowering *lowering) {
  bool is_news = false;
  for (ptrdiff_t i = 1; i < arrlen(lowering->nests); i++)
    for (ptrdiff_t loop = 0; loop < arrlen(lowering->nests[i].counters); loop++) {
      Value trips = nest_trips(&lowering->nests[i], loop);
      if (LLVMIsAInstruction(trips) && nest_around(lowering, trips))
        return false;
      is_news |= LLVMIsAInstruction(trips) != NULL;
    }
  return is_news;
}

// Private memory and routines are given their places by the launch's workers.
static bool may_choose(const Lowering *lowering) {
  const Nest *rows = lowering->nests;
  return rows && rows->leeway.hides_gangs && !rows->leeway.is_crosswise &&
         rows->inside == SCOPE_WORKER && !intrinsics_in(lowering->function, INTRINSIC_STORAGE) &&
         !team_calls_in(lowering->function) && are_known_only_here(lowering);
}

static Value build_length(const Lowering *lowering) {
  Value longest = ir_int64(0);
  for (ptrdiff_t i = 1; i < arrlen(lowering->nests); i++) {
    Value length = ir_int64(1);
    for (ptrdiff_t loop = 0; loop < arrlen(lowering->nests[i].counters); loop++)
      length = ir_multiply(length, nest_trips(&lowering->nests[i], loop));
    longest = ir_max(longest, length);
  }
  return longest;
}

static Value build_width(const Lowering *lowering, Value length) {
  bool writes = lowering->needs.flags & ACCORD_KERNEL_ROWS_WRITE;
  Value width = ir_int32(1), threads = ir_widen(lowering->threads, false);
  for (int64_t lanes = 2; lanes <= ACCORD_WARP; lanes *= 2)
    width =
        ir_select(ir_compare(LLVMIntSGT, length, ir_int64(accord_longest_row(lanes / 2, writes))),
                  ir_int32(lanes), width);
  Value are_few = ir_compare(LLVMIntSLE, nest_total(&lowering->nests[0]), build_gangs_in(1));
  Value rounds = ir_select(are_few, ir_int64(1), ir_int64(ACCORD_ROUNDS_IN_A_ROW));
  return ir_select(ir_compare(LLVMIntSGE, length, ir_multiply(threads, rounds)), lowering->threads,
                   width);
}

void widths_choose(Lowering *lowering) {
  assert(lowering->is_kernel && scopes_are_current(lowering));
  if (!may_choose(lowering))
    return;
  ir_before(lowering->nests[0].share);
  lowering->lanes = build_width(lowering, build_length(lowering));
  lowering->lane = LLVMBuildURem(ir_builder, lowering->thread, lowering->lanes, "");
  lowering->needs.flags |= ACCORD_KERNEL_SETS_WIDTH;
}
