// Chooses the geometry of each launch, for every device.
#include "runtime/devices/geometry.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <sys/param.h>

enum {
  SHARE_OF_MEMORY_FOR_SCRATCH = 32,
  SHARE_OF_MEMORY_FOR_FIXED_GANGS = 4,

  LANES_WITH_WORKERS = 128,

  GPU_LANES = 128,
  GPU_LANES_IN_FLAT_LOOPS = 256, // where each lane takes whole iterations of the gang loop
  GPU_LANES_WITH_TABLES = 512,   // so that the four gangs whose tables fit fill a multiprocessor

  GPU_WAVES_FOR_SCRATCH = 2,
  GPU_WAVES_FOR_REDUCTIONS = 16,
  GPU_WAVES_FOR_UNKNOWN_LOOPS = 8,
  GPU_ROUNDS_WHEN_UNROLLED = 4,
  GPU_ROUNDS_FOR_A_PART = 16,
  MOST_BYTES_OF_PARTS = 256,
  // Rows of uneven length are mostly shorter than a warp. Few lanes waste little on short rows, and
  // still read whole sectors of long ones.
  GPU_LANES_IN_UNEVEN_ROWS = 8,
  GPU_MANY_ROWS = 1 << 16,

  // Two warps exercise every path of the lowering. Lanes run one after another, so a lane's
  // iterations must be few enough for the next lane to find their lines in the cache, and an odd
  // number of gangs keeps those lines in different sets.
  SIM_LANES = 64,
  SIM_MANY_ROWS = 256,
  SIM_LANES_IN_MANY_ROWS = 4, // of a worker
  SIM_FEW_GANGS = 7,
  SIM_GANGS_FOR_UNKNOWN_LOOPS = 61,
  SIM_ROUNDS = 16,
  SIM_ROUNDS_WITH_BARRIERS = 64,
  SIM_CHECKED_GANGS = 2, // the fewest that run gang-redundant code more than once
};

static uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

// What a clause asks for, if it is there.
static uint64_t hint(int64_t value, uint64_t otherwise, uint64_t limit) {
  uint64_t wanted = value > 0 ? (uint64_t)value : otherwise;
  return MIN(wanted, limit);
}

static bool has(const AccordLaunch *launch, uint32_t flag) {
  return launch->site->kind != ACCORD_SITE_SERIAL && (launch->kernel->flags & flag);
}

// Whole warps: at least one, and no more than the limit, which is a multiple of one.
static uint64_t in_warps(uint64_t lanes, uint64_t limit) {
  assert(lanes > 0 && limit % ACCORD_WARP == 0);
  uint64_t rounded = divide_up(lanes, ACCORD_WARP) * ACCORD_WARP;
  return MIN(rounded, limit);
}

// Gives the lanes that abi/kernel.h promises for the kernel's flags.
static void choose_lanes(AccordLaunch *launch, uint64_t usual, uint64_t limit) {
  if (has(launch, ACCORD_KERNEL_TILED))
    launch->shape = (AccordShape){.lanes = ACCORD_TILE_LANES};
  const AccordShape *shape = &launch->shape;
  uint64_t workers = 1, lanes = 1;
  limit = MAX(MIN(limit, ACCORD_MOST_LANES) / ACCORD_WARP, 1) * ACCORD_WARP;
  if (has(launch, ACCORD_KERNEL_CUDA)) {
    workers = shape->workers;
    lanes = shape->lanes;
  } else if (has(launch, ACCORD_KERNEL_WORKERS)) {
    while (lanes < hint(shape->lanes, ACCORD_WARP, ACCORD_WARP))
      lanes *= 2;
    workers = hint(shape->workers, LANES_WITH_WORKERS / lanes, ACCORD_MOST_LANES);
    workers = in_warps(workers * lanes, limit) / lanes;
    assert(ACCORD_WARP % lanes == 0 && workers * lanes % ACCORD_WARP == 0);
  } else if (has(launch, ACCORD_KERNEL_LANES)) {
    if (shape->workers > 0)
      usual = ACCORD_WARP;
    lanes =
        hint(shape->lanes, usual, ACCORD_MOST_LANES) * hint(shape->workers, 1, ACCORD_MOST_LANES);
    if (has(launch, ACCORD_KERNEL_ONE_ROUND) && launch->work.iterations > 0)
      lanes = MAX(lanes, divide_up(launch->work.iterations, ACCORD_MOST_GANGS_IN_X));
    lanes = in_warps(lanes, limit);
  }
  launch->geometry = (AccordGeometry){{1, 1, 1}, workers, lanes};
}

static uint64_t scratch_per_gang(const AccordLaunch *launch) {
  uint64_t lanes = (uint64_t)launch->geometry.workers * launch->geometry.lanes;
  return launch->work.gang_bytes + lanes * launch->work.lane_bytes;
}

static void fit_gangs_to_memory(AccordLaunch *launch, size_t memory) {
  if (!scratch_per_gang(launch))
    return;
  uint64_t most = memory / SHARE_OF_MEMORY_FOR_FIXED_GANGS / scratch_per_gang(launch);
  for (int i = 0; i < 3; i++) {
    launch->geometry.gangs[i] = MAX(MIN(launch->geometry.gangs[i], most), 1);
    most /= launch->geometry.gangs[i];
  }
}

// Sets the gangs where the program leaves no choice, lowering them to a GPU's limits as the
// standard allows. Gangs along a dimension that no loop shares out would repeat each other's work,
// so a kernel with several dimensions gets only what it asks for.
static bool has_fixed_gangs(AccordLaunch *launch, size_t memory) {
  const int64_t *asked = launch->shape.gangs;
  if (launch->site->kind == ACCORD_SITE_PARALLEL &&
      (asked[0] > 0 || asked[1] > 0 || asked[2] > 0)) {
    for (int i = 0; i < 3; i++)
      launch->geometry.gangs[i] = hint(asked[i], 1, accord_geometry_most_gangs(i));
    if (!has(launch, ACCORD_KERNEL_CUDA))
      fit_gangs_to_memory(launch, memory);
    return true;
  }
  return !has(launch, ACCORD_KERNEL_GANGS) || has(launch, ACCORD_KERNEL_GANG_DIMENSIONS);
}

// How many gangs would take one round of the gang loop each.
static uint64_t gangs_for_one_round(const AccordLaunch *launch) {
  uint64_t width = 1;
  if (has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_LANES))
    width = (uint64_t)launch->geometry.workers * launch->geometry.lanes;
  else if (has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS))
    width = launch->geometry.workers;
  return divide_up(launch->work.iterations, width);
}

static void set_gangs(AccordLaunch *launch, uint64_t gangs, size_t memory) {
  if (launch->work.iterations >= 0)
    gangs = MIN(gangs, gangs_for_one_round(launch));
  if (scratch_per_gang(launch))
    gangs = MIN(gangs, memory / SHARE_OF_MEMORY_FOR_SCRATCH / scratch_per_gang(launch));
  launch->geometry.gangs[0] = MAX(MIN(gangs, ACCORD_MOST_GANGS_IN_X), 1);
}

static bool has_many_uneven_rows(const AccordLaunch *launch) {
  return has(launch, ACCORD_KERNEL_UNEVEN_ROWS) && !has(launch, ACCORD_KERNEL_GANG_DIMENSIONS) &&
         launch->work.iterations >= GPU_MANY_ROWS;
}

void accord_geometry_gpu_lanes(AccordLaunch *launch, uint32_t max_lanes) {
  bool is_flat = has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_LANES);
  if (has_many_uneven_rows(launch))
    launch->shape =
        (AccordShape){.gangs = {launch->shape.gangs[0]}, .lanes = GPU_LANES_IN_UNEVEN_ROWS};
  if (is_flat && has(launch, ACCORD_KERNEL_TABLES))
    launch->shape =
        (AccordShape){.gangs = {launch->shape.gangs[0]}, .lanes = GPU_LANES_WITH_TABLES};
  bool has_room = max_lanes >= ACCORD_MOST_LANES;
  choose_lanes(launch, is_flat && has_room ? GPU_LANES_IN_FLAT_LOOPS : GPU_LANES, max_lanes);
}

// More gangs end more evenly and keep closer together in memory, but each has a part to combine.
static uint64_t gangs_for_light_reduction(const AccordLaunch *launch, uint64_t resident_gangs) {
  if (launch->work.iterations < 0)
    return resident_gangs * GPU_WAVES_FOR_SCRATCH;
  uint64_t waves = gangs_for_one_round(launch) / GPU_ROUNDS_FOR_A_PART / resident_gangs;
  return resident_gangs * MIN(MAX(waves, GPU_WAVES_FOR_SCRATCH), GPU_WAVES_FOR_REDUCTIONS);
}

static uint64_t gangs_for_unrolled_loop(const AccordLaunch *launch, uint64_t resident_gangs) {
  uint64_t gangs = divide_up(gangs_for_one_round(launch), GPU_ROUNDS_WHEN_UNROLLED);
  return MAX(gangs, resident_gangs);
}

void accord_geometry_gpu_gangs(AccordLaunch *launch, uint64_t resident_gangs, size_t memory) {
  assert(launch->geometry.workers > 0 && launch->geometry.lanes > 0);
  if (has_fixed_gangs(launch, memory))
    return;
  uint64_t gangs = ACCORD_MOST_GANGS_IN_X;
  if (has(launch, ACCORD_KERNEL_TABLES))
    gangs = resident_gangs * (has(launch, ACCORD_KERNEL_UNROLLED) ? 1 : GPU_WAVES_FOR_SCRATCH);
  else if (has(launch, ACCORD_KERNEL_REDUCES) && has(launch, ACCORD_KERNEL_UNROLLED) &&
           scratch_per_gang(launch) <= MOST_BYTES_OF_PARTS)
    gangs = gangs_for_light_reduction(launch, resident_gangs);
  else if (has(launch, ACCORD_KERNEL_REDUCES) || scratch_per_gang(launch))
    gangs = resident_gangs * GPU_WAVES_FOR_SCRATCH;
  else if (launch->work.iterations < 0 || has_many_uneven_rows(launch) || launch->kernel->gpu_sites)
    gangs = resident_gangs * GPU_WAVES_FOR_UNKNOWN_LOOPS;
  else if (has(launch, ACCORD_KERNEL_UNROLLED))
    gangs = gangs_for_unrolled_loop(launch, resident_gangs);
  if (!has(launch, ACCORD_KERNEL_ONE_ROUND))
    gangs = hint(launch->shape.gangs[0], gangs, ACCORD_MOST_GANGS_IN_X);
  else if (gangs_for_one_round(launch) > ACCORD_MOST_GANGS_IN_X && launch->work.iterations > 0)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_execution,
                "this loop has more iterations than a GPU's grid has lanes\n"
                "  help: give it num_gangs, so that each lane takes several");
  set_gangs(launch, gangs, memory);
}

static uint64_t sim_gangs(const AccordLaunch *launch) {
  if (launch->kernel->module->flags & ACCORD_MODULE_CHECKED)
    return SIM_CHECKED_GANGS;
  if (launch->work.iterations < 0)
    return SIM_GANGS_FOR_UNKNOWN_LOOPS;
  if (has(launch, ACCORD_KERNEL_ONE_ROUND))
    return ACCORD_MOST_GANGS_IN_X;
  uint64_t rounds = has(launch, ACCORD_KERNEL_BARRIERS) ? SIM_ROUNDS_WITH_BARRIERS : SIM_ROUNDS;
  uint64_t gangs = gangs_for_one_round(launch) / rounds;
  return MAX(gangs, SIM_FEW_GANGS) | 1;
}

// Lanes that meet in every row cost a switch each, so many rows get one warp, in narrow workers.
static void spare_meetings(AccordLaunch *launch) {
  AccordShape *shape = &launch->shape;
  if (!has(launch, ACCORD_KERNEL_BARRIERS) || has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_LANES) ||
      launch->work.iterations < SIM_MANY_ROWS || shape->lanes > 0 || shape->workers > 0)
    return;
  shape->lanes = has(launch, ACCORD_KERNEL_WORKERS) ? SIM_LANES_IN_MANY_ROWS : ACCORD_WARP;
  shape->workers = ACCORD_WARP / shape->lanes;
}

void accord_geometry_sim(AccordLaunch *launch, size_t memory) {
  spare_meetings(launch);
  choose_lanes(launch, SIM_LANES, ACCORD_MOST_LANES);
  if (launch->kernel->module->flags & ACCORD_MODULE_CHECKED && !has(launch, ACCORD_KERNEL_CUDA))
    launch->geometry.workers = launch->geometry.lanes = 1;
  // Large private copies would all pass through the cache, and take real memory.
  if (!has_fixed_gangs(launch, memory))
    set_gangs(launch, sim_gangs(launch), MIN(memory, 2UL << 30));
}

void accord_geometry_cpu(AccordLaunch *launch, int threads) {
  launch->geometry = (AccordGeometry){{1, 1, 1}, 1, 1};
  if (!has_fixed_gangs(launch, SIZE_MAX))
    set_gangs(launch, threads, SIZE_MAX);
}
