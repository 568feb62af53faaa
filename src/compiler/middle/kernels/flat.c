// Gives a kernel a flat version, in which each lane takes whole rows and runs their loops in order.
//
// The scheduler has found that the gang loop may have the lanes (levels.c), and the loops inside
// are right in their own order too. So either version is right for any launch. The choice rests on
// trip counts alone, and is the same in every run.
#include "middle/kernels/flat.h"

#include "middle/kernels/versions.h"
#include "middle/loops/team_calls.h"

#include <assert.h>

enum {
  // Rows that are no longer would leave most of a warp idle.
  LONGEST_FLAT_ROW = 16,
  // With fewer, a GPU has a warp to spare for each.
  FEWEST_FLAT_ROWS = 4096,
};

// Null if only the device knows.
static Value build_total(const Kernel *kernel, const Nest *nest) {
  Value total = LLVMGetOperand(nest->share, SHARE_TOTAL);
  return LLVMIsAInstruction(total) ? NULL : ir_rebuild(total, kernel->call);
}

Value kernel_build_row_length(const Kernel *kernel) {
  if (team_calls_in(kernel->function))
    return ir_int64(-1);
  Value longest = NULL;
  FOR_EACH (nest, kernel->nests) {
    if (nest.inside != SCOPE_LANE)
      continue;
    Value total = nest.gang_dimension ? ir_int64(0) : build_total(kernel, &nest);
    if (!total)
      return ir_int64(-1);
    longest = longest ? ir_max(longest, total) : total;
  }
  return longest ? longest : ir_int64(-1);
}

static Value build_prefers_flat(const Kernel *kernel) {
  bool is_crosswise = kernel->nests[0].leeway.is_crosswise;
  Value rows = build_total(kernel, &kernel->nests[0]);
  if (!rows)
    return ir_bool(is_crosswise);
  // Read without its sign, a length that is not known is long.
  Value are_short =
      ir_compare(LLVMIntULE, kernel_build_row_length(kernel), ir_int64(LONGEST_FLAT_ROW));
  if (is_crosswise)
    return ir_or(are_short, ir_compare(LLVMIntSGE, rows, ir_int64(ROWS_FOR_ALL_LANES)));
  return ir_and(are_short, ir_compare(LLVMIntSGE, rows, ir_int64(FEWEST_FLAT_ROWS)));
}

static void flatten(Kernel *kernel) {
  FOR_EACH_OF (instruction, ir_all_instructions(kernel->function)) {
    Value token = intrinsic_token(instruction);
    if (!token || token == ir_int32(0))
      continue;
    LLVMSetOperand(instruction, 0, NO_LOOP);
    if (intrinsic_of(instruction) == INTRINSIC_FOLD)
      fold_resolve(instruction);
  }
  while (arrlen(kernel->nests) > 1)
    ir_erase(arrpop(kernel->nests).share);
  Nest *nest = &kernel->nests[0];
  nest->inside = SCOPE_LANE;
  nest->leeway = (Leeway){.hides_gangs = nest->leeway.hides_gangs};
  LLVMSetOperand(nest->share, SHARE_MAY_SLICE, ir_bool(false));
}

Kernel **kernels_add_flat_versions(Kernel **kernels) {
  Kernel **all = NULL;
  FOR_EACH (kernel, kernels) {
    arrput(all, kernel);
    if (!kernel->nests || !kernel->nests[0].leeway.may_flatten)
      continue;
    assert(kernel->nests[0].gang_dimension == 1 && ir_callee(kernel->call) == kernel->function);
    ir_before(kernel->call);
    Value prefers_flat = build_prefers_flat(kernel);
    if (!LLVMIsAConstant(prefers_flat))
      arrput(all, kernel_add_alternative(kernel, prefers_flat));
    if (prefers_flat != ir_bool(false))
      flatten(arrlast(all));
  }
  return all;
}
