// Chooses the geometry of each launch, for every device.
#include "runtime/devices/geometry.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <sys/param.h>

enum {
  SHARE_OF_MEMORY_FOR_SCRATCH = 32,
  SHARE_OF_MEMORY_FOR_FIXED_GANGS = 4,

  // With fewer iterations in all, no choice matters, and a clause is followed as it stands.
  MUCH_WORK = 1 << 14,

  GPU_LANES = 128,
  GPU_LANES_IN_FLAT_LOOPS = 256, // where each lane takes whole iterations of the gang loop
  GPU_LANES_IN_SLICES = 512,
  GPU_LANES_WITH_TABLES = 512, // so that the four gangs whose tables fit fill a multiprocessor
  // Each multiprocessor gets so many gangs before they grow, so that none has much more than
  // others.
  GPU_GANGS_TO_BALANCE = 4,

  GPU_WAVES_FOR_SCRATCH = 2,
  GPU_WAVES_FOR_REDUCTIONS = 16,
  GPU_WAVES_FOR_UNKNOWN_LOOPS = 8,
  GPU_ROUNDS_WHEN_UNROLLED = 4,
  GPU_ROUNDS_FOR_A_PART = 16,
  MOST_BYTES_OF_PARTS = 256,
  MOST_SHARED_BYTES = 47 << 10, // of the 48 KiB that a gang may have; the library takes a little

  // A lane should take some iterations of a row, to pay for the row's own code and its reductions.
  ROUNDS_IN_A_ROW = 4,
  ROUNDS_IN_A_SLICE = 4,
  WAVES_OF_SLICES = 4,
  // Each lane that a crosswise row gains makes its loads touch more lines, so they fill less.
  SHARE_OF_LANES_FOR_CROSSWISE_ROWS = 2,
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

// What a device offers a kernel. A gang's lanes are always whole warps.
typedef struct Room {
  uint64_t usual_lanes, flat_lanes, slice_lanes, most_lanes; // of a gang
  uint64_t least_gangs;                                      // that keep all of it busy
  uint64_t lanes_at_once;                                    // the same
} Room;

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
  assert(limit % ACCORD_WARP == 0);
  uint64_t rounded = MAX(divide_up(lanes, ACCORD_WARP), 1) * ACCORD_WARP;
  return MIN(rounded, limit);
}

// The least that is not below the number.
static uint64_t power_of_two_for(uint64_t number) {
  return number <= 1 ? 1 : 2UL << (63 - __builtin_clzll(number - 1));
}

// ---- Hints ----

static bool asks_for_gangs(const AccordLaunch *launch) {
  const int64_t *asked = launch->shape.gangs;
  return launch->site->kind == ACCORD_SITE_PARALLEL &&
         (asked[0] > 0 || asked[1] > 0 || asked[2] > 0);
}

static bool has_much_work(const AccordLaunch *launch) {
  const AccordWork *work = &launch->work;
  return work->iterations >= (int64_t)divide_up(MUCH_WORK, MAX(work->row_length, 1));
}

// One gang is how programs keep a loop in order, and few are how they bound private memory.
static void drop_unseen_gang_count(AccordLaunch *launch) {
  bool has_own_memory = launch->work.lane_bytes || launch->work.gang_bytes > MOST_BYTES_OF_PARTS ||
                        has(launch, ACCORD_KERNEL_HEAP);
  if (has(launch, ACCORD_KERNEL_HIDES_GANGS) && launch->shape.gangs[0] > 1 && !has_own_memory &&
      (launch->work.iterations < 0 || has_much_work(launch)))
    launch->shape.gangs[0] = 0;
}

// ---- Lanes ----

// The lanes of a gang that the clauses ask for; 0 if they are silent.
static uint64_t asked_lanes(const AccordShape *shape) {
  if (shape->lanes <= 0 && shape->workers <= 0)
    return 0;
  return hint(shape->lanes, ACCORD_WARP, ACCORD_MOST_LANES) *
         hint(shape->workers, 1, ACCORD_MOST_LANES);
}

// For a gang loop whose iterations each take `width` lanes: small gangs spread few of them over the
// whole device, and many need gangs that are large enough to fill it.
static uint64_t lanes_for_gang_loop(const AccordLaunch *launch, const Room *room, uint64_t width,
                                    uint64_t asked, uint64_t usual) {
  if (asked)
    return has_much_work(launch) ? MAX(asked, room->usual_lanes) : asked;
  if (launch->work.iterations < 0 || asks_for_gangs(launch))
    return usual;
  uint64_t iterations = divide_up(launch->work.iterations, room->least_gangs);
  return MIN(MIN(iterations, usual) * width, usual);
}

static uint64_t flat_lanes(const AccordLaunch *launch, const Room *room) {
  uint64_t asked = asked_lanes(&launch->shape), lanes = room->flat_lanes;
  if (asked || !launch->work.row_length)
    lanes = lanes_for_gang_loop(launch, room, 1, asked, lanes);
  if (has(launch, ACCORD_KERNEL_ONE_ROUND) && launch->work.iterations > 0)
    lanes = MAX(lanes, divide_up(launch->work.iterations, ACCORD_MOST_GANGS_IN_X));
  return in_warps(lanes, room->most_lanes);
}

// The lanes that each row could have if all ran at once; 0 if their number is not known.
static uint64_t lanes_to_spare(const AccordLaunch *launch, const Room *room) {
  int64_t rows = launch->work.iterations;
  if (asks_for_gangs(launch) && !has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS))
    rows = launch->shape.gangs[0];
  if (rows < 0 || has(launch, ACCORD_KERNEL_GANG_DIMENSIONS))
    return 0;
  uint64_t lanes = divide_up(room->lanes_at_once, MAX(rows, 1));
  return has(launch, ACCORD_KERNEL_CROSSWISE_ROWS) ? lanes / SHARE_OF_LANES_FOR_CROSSWISE_ROWS
                                                   : lanes;
}

// The lanes that suit a row if there are rows enough.
static uint64_t best_width(const AccordLaunch *launch, const Room *room) {
  int64_t length = launch->work.row_length;
  if (!has(launch, ACCORD_KERNEL_WORKERS))
    return asked_lanes(&launch->shape) ? asked_lanes(&launch->shape) : room->usual_lanes;
  if (has(launch, ACCORD_KERNEL_CROSSWISE_ROWS) && launch->work.iterations >= 0)
    return 1;
  if (launch->shape.lanes > 0)
    return hint(launch->shape.lanes, 0, ACCORD_MOST_LANES);
  if (length >= 0)
    return MIN(power_of_two_for(length / ROUNDS_IN_A_ROW), room->usual_lanes);
  bool may_be_few = launch->work.iterations < 0 && !has(launch, ACCORD_KERNEL_UNEVEN_ROWS);
  return may_be_few ? room->usual_lanes : ACCORD_WARP;
}

// Few rows get more lanes, but none more than it can use.
static uint64_t row_width(const AccordLaunch *launch, const Room *room) {
  int64_t length = launch->work.row_length;
  uint64_t width = best_width(launch, room), spare = lanes_to_spare(launch, room);
  uint64_t most = length >= 0 ? power_of_two_for(length) : MAX(width, room->usual_lanes);
  bool is_tuned = asked_lanes(&launch->shape) && !has_much_work(launch);
  while (width < spare && 2 * width <= most && !is_tuned)
    width *= 2;
  return is_tuned ? width : MIN(width, most);
}

// Where the gang loop leaves the workers to a loop inside, they take up what the lanes cannot.
static uint64_t workers_beside(const AccordLaunch *launch, const Room *room, uint64_t width) {
  uint64_t asked = width * hint(launch->shape.workers, 0, ACCORD_MOST_LANES), lanes;
  if (has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS))
    lanes = lanes_for_gang_loop(launch, room, width, asked, room->usual_lanes);
  else if (asked && !has_much_work(launch))
    lanes = asked;
  else
    lanes = MAX(lanes_to_spare(launch, room), MAX(asked, room->usual_lanes));
  return in_warps(lanes, room->most_lanes) / width;
}

static uint64_t count_slices(const AccordLaunch *launch, const Room *room, uint64_t lanes) {
  const AccordWork *work = &launch->work;
  if (!work->may_slice || asks_for_gangs(launch) || work->iterations < 1 ||
      work->iterations > ACCORD_MOST_SLICED_ROWS || work->row_length < 0)
    return 1;
  uint64_t wanted = WAVES_OF_SLICES * room->lanes_at_once / work->iterations;
  uint64_t slices = MIN(wanted, (uint64_t)work->row_length / ROUNDS_IN_A_SLICE) / lanes;
  return MIN(slices, lanes);
}

static AccordGeometry geometry_of_rows(const AccordLaunch *launch, const Room *room) {
  uint64_t lanes = MIN(room->slice_lanes, room->most_lanes);
  uint64_t slices = count_slices(launch, room, lanes), width = row_width(launch, room);
  if (slices > 1)
    return (AccordGeometry){{launch->work.iterations, slices, 1}, 1, lanes};
  if (!has(launch, ACCORD_KERNEL_WORKERS) ||
      (width > ACCORD_WARP && has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS)))
    return (AccordGeometry){{1, 1, 1}, 1, in_warps(width, room->most_lanes)};
  width = power_of_two_for(MIN(width, ACCORD_WARP));
  return (AccordGeometry){{1, 1, 1}, workers_beside(launch, room, width), width};
}

static bool is_sliced(const AccordLaunch *launch) {
  return has(launch, ACCORD_KERNEL_SLICES) && launch->geometry.gangs[1] > 1;
}

// Shared memory serves a lane's arrays at twice the speed of scratch, even if few gangs then fit.
static void give_lane_memory(AccordLaunch *launch) {
  uint64_t lanes = (uint64_t)launch->geometry.workers * launch->geometry.lanes;
  if (has(launch, ACCORD_KERNEL_LANE_MEMORY) && launch->work.lane_bytes <= MOST_SHARED_BYTES &&
      lanes * launch->work.lane_bytes + launch->kernel->shared_bytes <= MOST_SHARED_BYTES)
    launch->shape.shared_bytes = (int64_t)lanes * launch->work.lane_bytes;
}

// Gives the lanes that abi/kernel.h promises for the kernel's flags, and the gangs too for slices.
static void choose_lanes(AccordLaunch *launch, const Room *room) {
  if (has(launch, ACCORD_KERNEL_TILED))
    launch->shape = (AccordShape){0};
  drop_unseen_gang_count(launch);
  if (has(launch, ACCORD_KERNEL_CUDA))
    launch->geometry = (AccordGeometry){{1, 1, 1}, launch->shape.workers, launch->shape.lanes};
  else if (has(launch, ACCORD_KERNEL_TILED))
    launch->geometry = (AccordGeometry){{1, 1, 1}, 1, ACCORD_TILE_LANES};
  else if (!has(launch, ACCORD_KERNEL_LANES))
    launch->geometry = (AccordGeometry){{1, 1, 1}, 1, 1};
  else if (has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_LANES) && !has(launch, ACCORD_KERNEL_WORKERS))
    launch->geometry = (AccordGeometry){{1, 1, 1}, 1, flat_lanes(launch, room)};
  else
    launch->geometry = geometry_of_rows(launch, room);
  if (has(launch, ACCORD_KERNEL_SLICES) && !is_sliced(launch))
    launch->work.gang_bytes = 0;
  give_lane_memory(launch);
}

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
  Room room = {.usual_lanes = GPU_LANES,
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
  choose_lanes(launch, &room);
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
  if (has(launch, ACCORD_KERNEL_ONE_ROUND) && launch->work.iterations > 0 &&
      gangs_for_one_round(launch) > ACCORD_MOST_GANGS_IN_X)
    accord_fail(&(AccordCause){.site = launch->site}, acc_error_execution,
                "this loop has more iterations than a GPU's grid has lanes\n"
                "  help: make it a parallel loop with num_gangs, so that each lane takes several");
  // A wave that memory cuts short would leave most of the device idle.
  if (scratch_per_gang(launch) && gangs > gangs_with_room(launch, memory))
    gangs = MIN(gangs, resident_gangs);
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
  Room room = {.usual_lanes = SIM_LANES,
               .flat_lanes = SIM_LANES,
               .slice_lanes = SIM_LANES,
               .most_lanes = ACCORD_MOST_LANES,
               .least_gangs = 1,
               .lanes_at_once = SIM_LANES_AT_ONCE};
  choose_lanes(launch, &room);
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
