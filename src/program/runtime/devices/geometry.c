// Says what each device offers a launch, and chooses its gangs.
#include "runtime/devices/geometry.h"

#include "abi/reduce.h"
#include "runtime/devices/geometry_lanes.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <sys/param.h>

enum {
  SHARE_OF_MEMORY_FOR_SCRATCH = 32,
  SHARE_OF_MEMORY_FOR_FIXED_GANGS = 4,

  GPU_LANES = 128,
  GPU_LANES_IN_FLAT_LOOPS = 256, // where each lane takes whole iterations of the gang loop
  GPU_LANES_IN_SLICES = 512,
  GPU_LANES_WITH_TABLES = 512, // so that the four gangs whose tables fit fill a multiprocessor
  // Each multiprocessor gets so many gangs before they grow, which keeps their shares even.
  GPU_GANGS_TO_BALANCE = 4,

  GPU_WAVES_FOR_SCRATCH = 2,
  GPU_WAVES_FOR_REDUCTIONS = 16,
  GPU_WAVES_FOR_UNKNOWN_LOOPS = 8,
  GPU_ROUNDS_WHEN_UNROLLED = 4,
  GPU_ROUNDS_FOR_A_PART = 16,

  // Rows of uneven length are mostly shorter than a warp. Few lanes waste little on short rows, and
  // still read whole sectors of long ones.
  GPU_LANES_IN_UNEVEN_ROWS = 8,
  GPU_MANY_ROWS = 1 << 16,

  // Two warps exercise every path of the lowering. Lanes run one after another, so a lane's
  // iterations must be few enough for the next lane to find their lines in the cache, and an odd
  // number of gangs keeps those lines in different sets.
  SIM_LANES = 64,
  SIM_LANES_AT_ONCE = 512,
  SIM_MANY_ROWS = 256,
  SIM_LANES_IN_MANY_ROWS = 4, // of a worker
  SIM_FEW_GANGS = 7,
  SIM_GANGS_FOR_UNKNOWN_LOOPS = 61,
  SIM_ROUNDS = 16,
  SIM_ROUNDS_WITH_BARRIERS = 64,
  SIM_CHECKED_GANGS = 2, // the fewest that run gang-redundant code more than once
};

// ---- Gangs ----

static uint64_t scratch_per_gang(const AccordLaunch *launch) {
  uint64_t lanes = (uint64_t)launch->geometry.workers * launch->geometry.lanes;
  return launch->work.gang_bytes + launch->geometry.workers * launch->work.worker_bytes +
         lanes * launch->work.lane_bytes;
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
  if (asks_for_gangs(launch)) {
    for (int i = 0; i < 3; i++)
      launch->geometry.gangs[i] = hint(asked[i], 1, accord_geometry_most_gangs(i));
    if (!has(launch, ACCORD_KERNEL_CUDA))
      fit_gangs_to_memory(launch, memory);
    return true;
  }
  return !has(launch, ACCORD_KERNEL_GANGS) || has(launch, ACCORD_KERNEL_GANG_DIMENSIONS) ||
         is_sliced(launch);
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

static uint64_t gangs_with_room(const AccordLaunch *launch, size_t memory) {
  return memory / SHARE_OF_MEMORY_FOR_SCRATCH / scratch_per_gang(launch);
}

static void set_gangs(AccordLaunch *launch, uint64_t gangs, size_t memory) {
  if (launch->work.iterations >= 0)
    gangs = MIN(gangs, gangs_for_one_round(launch));
  if (scratch_per_gang(launch))
    gangs = MIN(gangs, gangs_with_room(launch, memory));
  launch->geometry.gangs[0] = MAX(MIN(gangs, ACCORD_MOST_GANGS_IN_X), 1);
}

// ---- The devices ----

static bool has_many_uneven_rows(const AccordLaunch *launch) {
  return has(launch, ACCORD_KERNEL_UNEVEN_ROWS) && has(launch, ACCORD_KERNEL_WORKERS) &&
         !has(launch, ACCORD_KERNEL_GANG_DIMENSIONS) && launch->work.iterations >= GPU_MANY_ROWS;
}

// The sizes in a kernels construct hold for all of its nests, whose loops need not have the levels
// that they name.
void accord_geometry_gpu_lanes(AccordLaunch *launch, uint32_t max_lanes, uint32_t multiprocessors) {
  uint64_t most = MAX(MIN(max_lanes, ACCORD_MOST_LANES) / ACCORD_WARP, 1) * ACCORD_WARP;
  AccordRoom room = {.usual_lanes = GPU_LANES,
                     .flat_lanes = most == ACCORD_MOST_LANES ? GPU_LANES_IN_FLAT_LOOPS : GPU_LANES,
                     .slice_lanes = GPU_LANES_IN_SLICES,
                     .most_lanes = most,
                     .least_gangs = (uint64_t)multiprocessors * GPU_GANGS_TO_BALANCE,
                     .lanes_at_once = multiprocessors * most};
  if (has(launch, ACCORD_KERNEL_TABLES))
    room.usual_lanes = room.flat_lanes = GPU_LANES_WITH_TABLES;
  else if (has(launch, ACCORD_KERNEL_LANE_MEMORY))
    room.flat_lanes = room.usual_lanes;
  if (launch->site->kind == ACCORD_SITE_KERNELS)
    launch->shape = (AccordShape){0};
  if (has_many_uneven_rows(launch))
    launch->shape =
        (AccordShape){.gangs = {launch->shape.gangs[0]}, .lanes = GPU_LANES_IN_UNEVEN_ROWS};
  accord_geometry_choose_lanes(launch, &room);
}

// More gangs end more evenly and keep closer together in memory, but each has a part to combine.
// With several parts that costs more than it gains.
static uint64_t gangs_for_light_reduction(const AccordLaunch *launch, uint64_t resident_gangs) {
  if (launch->work.iterations < 0 || launch->work.gang_bytes > ACCORD_PART_BYTES)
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
  else if (launch->work.iterations < 0 || has_many_uneven_rows(launch) ||
           launch->kernel->gpu_sites || has(launch, ACCORD_KERNEL_SETS_WIDTH))
    gangs = resident_gangs * GPU_WAVES_FOR_UNKNOWN_LOOPS;
  else if (has(launch, ACCORD_KERNEL_UNROLLED))
    gangs = gangs_for_unrolled_loop(launch, resident_gangs);
  if (has(launch, ACCORD_KERNEL_ONE_ROUND) && launch->work.iterations > 0 &&
      gangs_for_one_round(launch) > ACCORD_MOST_GANGS_IN_X)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_execution,
                "this loop has more iterations than a GPU's grid has lanes\n"
                "  help: make it a parallel loop with num_gangs, so that each lane takes several");
  // A wave that memory cuts short would leave most of the device idle. One may have the room of
  // two.
  if (scratch_per_gang(launch) && gangs > gangs_with_room(launch, memory)) {
    gangs = MIN(gangs, resident_gangs);
    memory *= GPU_WAVES_FOR_SCRATCH;
  }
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

// Lanes that meet in every row cost a switch each, so many rows get narrow workers, or else one
// warp.
static void spare_meetings(AccordLaunch *launch) {
  AccordShape *shape = &launch->shape;
  if (!has(launch, ACCORD_KERNEL_BARRIERS) || has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_LANES) ||
      launch->work.iterations < SIM_MANY_ROWS || shape->lanes > 0 || shape->workers > 0)
    return;
  shape->lanes = has(launch, ACCORD_KERNEL_WORKERS) ? SIM_LANES_IN_MANY_ROWS : ACCORD_WARP;
}

void accord_geometry_sim(AccordLaunch *launch, size_t memory) {
  spare_meetings(launch);
  AccordRoom room = {.usual_lanes = SIM_LANES,
                     .flat_lanes = SIM_LANES,
                     .slice_lanes = SIM_LANES,
                     .most_lanes = ACCORD_MOST_LANES,
                     .least_gangs = 1,
                     .lanes_at_once = SIM_LANES_AT_ONCE};
  accord_geometry_choose_lanes(launch, &room);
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
