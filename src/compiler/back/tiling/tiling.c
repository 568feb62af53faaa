// Gives a kernel a second version where a test at launch can make it reuse its data.
//
// That version keeps accumulators in registers if its arrays are apart, and takes the iterations in
// tiles if there are enough of them. It is a kernel of its own, so the first one keeps its few
// registers for the launches that fail the test. The test reads only sizes and addresses.
#include "back/tiling/tiling.h"

#include "abi/kernel.h"
#include "back/lowering/read_only.h"
#include "back/tiling/report.h"
#include "back/tiling/shapes.h"
#include "back/tiling/tiles.h"
#include "middle/hooks.h"
#include "middle/info.h"
#include "middle/loops/accumulators.h"

#include <assert.h>

typedef struct Version {
  Kernel *kernel;
  Value condition; // on the host; null while it is no different from the first
  Value total;     // on the host, of a tiled one: its last argument
} Version;

// It shares the other's call until it gets its own.
static Kernel *copy_kernel(const Kernel *kernel) {
  Lowering copy = lowering_start(kernel);
  Kernel *other = ARENA_NEW(Kernel);
  *other = *kernel;
  other->function = copy.function;
  other->nests = copy.nests;
  return other;
}

// Spoils: the function, whose instructions move to the new one.
static Value add_parameter(Value function) {
  unsigned count = LLVMCountParams(function);
  Type *types = arena_allocate((count + 1) * sizeof(Type));
  LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
  types[count] = ir_i64;
  Value longer = LLVMAddFunction(ir_module, "accord.kernel",
                                 LLVMFunctionType(ir_void, types, count + 1, false));
  shim_copy_attributes(longer, function);
  ir_make_internal(longer);
  ir_move_body(longer, function);
  for (unsigned i = 0; i < count; i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(longer, i));
  LLVMDeleteFunction(function);
  return longer;
}

static Value build_on_host(const Kernel *kernel, Value value) {
  ir_before(kernel->call);
  return ir_rebuild(value, kernel->call);
}

// ---- Tiles ----

static Kernel *tile_for_cpu(const Kernel *kernel, Pattern pattern) {
  Kernel *tiled = copy_kernel(kernel);
  Lowering copy = {tiled->function, tiled->nests, .is_kernel = true};
  Space space;
  const char *obstacle = space_find(&space, tiled, &copy);
  assert(!obstacle);
  forest_free(space.forest);
  shape_for_cpu(&space, pattern);
  tiles_for_cpu(&space);
  tiled->function = add_parameter(tiled->function);
  return tiled;
}

// The launch must find the number of iterations among the arguments.
static void tile_for_lanes(Version *version, Space *space, Pattern pattern) {
  Kernel *kernel = version->kernel;
  ir_at_end(space->axes[0].loop->preheader);
  Value test = shape_build_test(space, pattern);
  Value total = ir_multiply(shape_count_tiles(space), ir_int64(ACCORD_TILE_LANES));
  Value stand_in = LLVMBuildFreeze(ir_builder, total, "");
  test = build_on_host(kernel, test);
  version->condition = version->condition ? ir_and(version->condition, test) : test;
  version->total = build_on_host(kernel, total);
  tiles_for_lanes(space, stand_in);
  kernel->flags = space->copy->needs.flags;
  kernel->function = add_parameter(kernel->function);
  ir_replace(stand_in, LLVMGetLastParam(kernel->function));
}

static bool may_ever_pay(const Space *space, Pattern pattern) {
  ir_at_end(space->axes[0].loop->preheader);
  return shape_build_test(space, pattern) != ir_bool(false);
}

static void try_tiles(Version *version, const Kernel *first) {
  Lowering copy = {version->kernel->function, version->kernel->nests, .is_kernel = true};
  Space space;
  const char *obstacle = space_find(&space, first, &copy);
  if (space.forest)
    forest_free(space.forest);
  Pattern pattern = {PATTERN_NONE};
  if (!obstacle)
    pattern = pattern_find(&space, report_has_cache_for_sweep(first, &space));
  if (pattern.kind == PATTERN_NONE) {
    report_untiled(first, obstacle);
  } else if (!shape_for_lanes(&space, pattern)) {
    report_untiled(first, "an inner loop reads more than shared memory can hold");
  } else if (!may_ever_pay(&space, pattern)) {
    report_untiled(first, "the loops are too short");
  } else {
    report_tiled(first, &space);
    version->kernel->for_cpu = tile_for_cpu(version->kernel, pattern);
    tile_for_lanes(version, &space, pattern);
  }
}

// ---- Versions ----

static void call_instead(const Kernel *first, const Version *version) {
  Value *arguments = ir_operands(first->call);
  arrsetlen(arguments, LLVMGetNumArgOperands(first->call));
  if (version->total)
    arrput(arguments, version->total);
  ir_begin_alternative(first->call, version->condition);
  Kernel *second = version->kernel;
  second->call = ir_call_function(second->function, arguments, arrlen(arguments));
  ir_tag(second->call, TAG_HOST, NULL);
}

// Null if it would gain nothing.
static Kernel *add_version(const Kernel *kernel) {
  Version version = {copy_kernel(kernel)};
  Value function = version.kernel->function;
  read_only_mark(kernel, function);
  version.condition = accumulators_promote_if_apart(function, version.kernel->nests, kernel->call);
  if (version.condition)
    info_add(kernel->region->function_name, kernel->location,
             "Accumulating into elements in registers if the arrays are apart, which is tested at "
             "launch");
  try_tiles(&version, kernel);
  if (!version.condition) {
    LLVMDeleteFunction(function);
    return NULL;
  }
  call_instead(kernel, &version);
  return version.kernel;
}

Kernel **tiling_add_versions(Kernel **kernels) {
  Kernel **all = NULL;
  FOR_EACH (kernel, kernels) {
    assert(kernel->region->stage == REGION_SPLIT && ir_callee(kernel->call) == kernel->function);
    bool may_have_version =
        unit_hooks->may_tune && kernel->nests && LLVMTypeOf(kernel->call) == ir_void;
    Kernel *version = may_have_version ? add_version(kernel) : NULL;
    arrput(all, kernel);
    if (version)
      arrput(all, version);
  }
  return all;
}
