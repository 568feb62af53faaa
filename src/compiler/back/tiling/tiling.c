// Gives a kernel a second version where a test at launch can make it reuse its data.
//
// That version keeps accumulators in registers if its arrays are apart, and takes the iterations in
// tiles if there are enough of them. It is a kernel of its own, so the first one keeps its few
// registers for the launches that fail the test. The test reads only sizes and addresses.
//
// Where those lie in the device's memory, as members do, the host can only guess from its own copy.
// If the guess favours the tiles it launches two kernels, which both make the test: the tiled one
// runs only if it holds, and a copy of the first only if it does not. They agree, since the test
// reads only what neither writes, and one that ends early has done nothing.
#include "back/tiling/tiling.h"

#include "abi/kernel.h"
#include "back/lowering/nests.h"
#include "back/lowering/read_only.h"
#include "back/tiling/choice.h"
#include "back/tiling/interchange.h"
#include "back/tiling/report.h"
#include "back/tiling/shapes.h"
#include "back/tiling/tiles.h"
#include "middle/hooks.h"
#include "middle/kernels/versions.h"
#include "middle/loops/accumulators.h"
#include "middle/loops/conditions.h"
#include "middle/loops/invariants.h"

#include <assert.h>

typedef struct Version {
  const Kernel *first;
  Kernel *copy;
  Value condition; // in the copy, under which it is right; null while it is no different
  bool has_accumulators;
  Pattern pattern; // of its tiles
  Space space;     // with a shape for lanes, if it has a pattern
} Version;

static void require(Version *version, Value condition) {
  if (!condition)
    return;
  Value share = version->copy->nests[0].share;
  ir_at_end(ir_block_of(share));
  version->condition = version->condition ? ir_and(version->condition, condition) : condition;
  shim_move_before(share, ir_terminator(ir_block_of(share)));
}

// ---- Planning ----

// Whether the kernel is sure to come to its nest, and does nothing else.
static bool may_end_early(const Kernel *kernel) {
  Block entry = LLVMGetEntryBasicBlock(kernel->function), header = nest_header(kernel->nests, 0);
  FOR_EACH_OF (block, ir_blocks_from(entry, header))
    if (LLVMGetNumSuccessors(ir_terminator(block)) != 1)
      return false;
  return !space_acts_outside(kernel, false);
}

static bool may_test(const Version *version, Value condition) {
  return value_rests_on_arguments(condition) ||
         (value_rests_on_launch(condition) && may_end_early(version->first));
}

// Returns null, or else why there are no tiles.
static const char *plan_tiles(Version *version) {
  Space *space = &version->space;
  const char *obstacle = space_find(space, version->copy);
  if (obstacle)
    return obstacle;
  Pattern pattern = pattern_find(space);
  if (pattern.kind == PATTERN_NONE)
    return "tiles would not spare any reads";
  if (!shape_for_lanes(space, pattern))
    return "an inner loop reads more than shared memory can hold";
  ir_at_end(space->axes[0].loop->preheader);
  Value test = shape_build_test(space, pattern, version->has_accumulators);
  if (test == ir_bool(false))
    return "the loops are too short";
  if (!may_test(version, test) || (version->condition && !may_test(version, version->condition)))
    return "the trip counts are not known at launch";
  require(version, test);
  version->pattern = pattern;
  return NULL;
}

static Version start_version(const Kernel *kernel) {
  Version version = {kernel, kernel_copy(kernel)};
  read_only_mark(kernel, version.copy->function);
  return version;
}

static const char *plan_reuse(Version *version) {
  Value apart = accumulators_promote_if_apart(version->copy->function, version->copy->nests);
  version->has_accumulators = apart;
  require(version, apart);
  return plan_tiles(version);
}

// An interchange is worth having only with tiles.
static Version plan_version(const Kernel *kernel) {
  Version version = start_version(kernel);
  require(&version, interchange_inner_nests(version.copy));
  bool is_interchanged = version.condition;
  const char *obstacle = plan_reuse(&version);
  if (obstacle && is_interchanged) {
    LLVMDeleteFunction(version.copy->function);
    version = start_version(kernel);
    is_interchanged = false;
    obstacle = plan_reuse(&version);
  }
  if (obstacle)
    report_untiled(kernel, obstacle);
  else
    report_tiled(kernel, &version.space, is_interchanged);
  return version;
}

// ---- Building ----

static Kernel *tile_for_cpu(const Version *version) {
  Kernel *tiled = kernel_copy(version->copy);
  Space space;
  const char *obstacle = space_find(&space, tiled);
  assert(!obstacle);
  shape_for_cpu(&space, version->pattern);
  tiles_for_cpu(&space);
  return tiled;
}

// A launch looks for the number of iterations among the arguments.
static void tile(Version *version) {
  Kernel *copy = version->copy;
  copy->for_cpu = tile_for_cpu(version);
  ir_before(copy->nests[0].share);
  Value total = ir_multiply(shape_count_tiles(&version->space), ir_int64(ACCORD_TILE_LANES));
  Value stand_in = ir_freeze(total);
  Value on_host = value_rests_on_arguments(total) ? choice_build_on_host(copy, total) : NULL;
  copy->flags = tiles_for_lanes(&version->space, stand_in);
  if (on_host)
    ir_replace(stand_in, choice_add_argument(copy, on_host));
}

// Returns the kernel that runs if the host has guessed wrong.
static Kernel *test_on_device(const Version *version) {
  Kernel *otherwise = kernel_copy(version->first);
  choice_end_early(otherwise, choice_build_in(otherwise, version->condition));
  ir_before(version->copy->nests[0].share);
  choice_end_early(version->copy, condition_not(version->condition));
  return otherwise;
}

static Kernel **make_version(const Kernel *kernel) {
  Version version = plan_version(kernel);
  bool has_tiles = version.pattern.kind != PATTERN_NONE;
  bool is_known = version.condition && value_rests_on_arguments(version.condition);
  if (!has_tiles && !is_known) {
    LLVMDeleteFunction(version.copy->function);
    return NULL;
  }
  if (version.has_accumulators)
    report_accumulators(kernel);
  Kernel **copies = NULL;
  arrput(copies, version.copy);
  Value condition = choice_build_on_host(kernel, version.condition);
  if (!is_known)
    arrput(copies, test_on_device(&version));
  choice_call_instead(kernel, condition, copies);
  if (has_tiles)
    tile(&version);
  return copies;
}

Kernel **tiling_add_versions(Kernel **kernels) {
  Kernel **all = NULL;
  FOR_EACH (kernel, kernels) {
    assert(kernel->region->stage == REGION_SPLIT && ir_callee(kernel->call) == kernel->function);
    arrput(all, kernel);
    if (unit_hooks->may_tune && kernel->nests && LLVMTypeOf(kernel->call) == ir_void)
      FOR_EACH_OF (copy, make_version(kernel))
        arrput(all, copy);
  }
  return all;
}
