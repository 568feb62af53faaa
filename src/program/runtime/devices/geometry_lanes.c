// Chooses a gang's workers and lanes from the launch's trip counts.
//
// A row is an iteration of a gang loop that leaves lanes to the loops inside. Its width is the
// number of those lanes.
#include "runtime/devices/geometry_lanes.h"

#include "abi/machine.h"

#include <assert.h>

enum {
  // With fewer iterations in all, no choice matters, and a clause is followed as it stands.
  MUCH_WORK = 1 << 14,
  // Slices should fill the device, but each has a part to leave and should have work to pay for it.
  WAVES_OF_SLICES = 2,
  ROUNDS_IN_A_SLICE = 4,
  MOST_SHARED_BYTES = 47 << 10, // of the 48 KiB that a gang may have; the library takes a little
};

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

static bool has_much_work(const AccordLaunch *launch) {
  const AccordWork *work = &launch->work;
  return work->iterations >= (int64_t)divide_up(MUCH_WORK, MAX(work->row_length, 1));
}

// One gang is how programs keep a loop in order, and few are how they bound private memory.
static void drop_unseen_gang_count(AccordLaunch *launch) {
  bool has_own_memory = launch->work.lane_bytes || launch->work.worker_bytes ||
                        launch->work.gang_bytes > MOST_BYTES_OF_PARTS ||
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
static uint64_t lanes_for_gang_loop(const AccordLaunch *launch, const AccordRoom *room,
                                    uint64_t width, uint64_t asked, uint64_t usual) {
  if (asked)
    return has_much_work(launch) ? MAX(asked, room->usual_lanes) : asked;
  if (launch->work.iterations < 0 || asks_for_gangs(launch))
    return usual;
  uint64_t iterations = divide_up(launch->work.iterations, room->least_gangs);
  return MIN(MIN(iterations, usual) * width, usual);
}

static uint64_t flat_lanes(const AccordLaunch *launch, const AccordRoom *room) {
  uint64_t asked = asked_lanes(&launch->shape), lanes = room->flat_lanes;
  if (asked || !launch->work.row_length)
    lanes = lanes_for_gang_loop(launch, room, 1, asked, lanes);
  if (has(launch, ACCORD_KERNEL_ONE_ROUND) && launch->work.iterations > 0)
    lanes = MAX(lanes, divide_up(launch->work.iterations, ACCORD_MOST_GANGS_IN_X));
  return in_warps(lanes, room->most_lanes);
}

// The lanes that each row could have if all ran at once; 0 if their number is not known.
static uint64_t lanes_to_spare(const AccordLaunch *launch, const AccordRoom *room) {
  int64_t rows = launch->work.iterations;
  if (asks_for_gangs(launch) && !has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS))
    rows = launch->shape.gangs[0];
  if (rows < 0 || has(launch, ACCORD_KERNEL_GANG_DIMENSIONS))
    return 0;
  return divide_up(room->lanes_at_once, MAX(rows, 1));
}

static uint64_t width_for_length(const AccordLaunch *launch, const AccordRoom *room) {
  bool writes = has(launch, ACCORD_KERNEL_ROWS_WRITE);
  uint64_t width = 1;
  while (width < room->usual_lanes &&
         launch->work.row_length > accord_longest_row((int64_t)width, writes))
    width *= 2;
  return width;
}

// The lanes that suit a row if there are rows enough.
static uint64_t best_width(const AccordLaunch *launch, const AccordRoom *room) {
  int64_t length = launch->work.row_length;
  if (!has(launch, ACCORD_KERNEL_WORKERS))
    return asked_lanes(&launch->shape) ? asked_lanes(&launch->shape) : room->usual_lanes;
  if (has(launch, ACCORD_KERNEL_CROSSWISE_ROWS) && launch->work.iterations >= 0)
    return 1;
  // A vector length is not followed if much work would leave some of its lanes idle.
  if (launch->shape.lanes > 0 &&
      (length < 0 || length >= launch->shape.lanes || !has_much_work(launch)))
    return hint(launch->shape.lanes, 0, ACCORD_MOST_LANES);
  if (length >= 0)
    return width_for_length(launch, room);
  bool may_be_few = launch->work.iterations < 0 && !has(launch, ACCORD_KERNEL_UNEVEN_ROWS);
  return may_be_few ? room->usual_lanes : ACCORD_WARP;
}

// Few rows get more lanes, but none more than it can use.
static uint64_t row_width(const AccordLaunch *launch, const AccordRoom *room) {
  int64_t length = launch->work.row_length;
  uint64_t width = best_width(launch, room), spare = lanes_to_spare(launch, room);
  uint64_t most = length >= 0 ? power_of_two_for(length) : MAX(width, room->usual_lanes);
  bool is_tuned = asked_lanes(&launch->shape) && !has_much_work(launch);
  while (width < spare && 2 * width <= most && !is_tuned)
    width *= 2;
  return is_tuned ? width : MIN(width, most);
}

// Where the gang loop leaves the workers to a loop inside, they take up what the lanes cannot.
static uint64_t workers_beside(const AccordLaunch *launch, const AccordRoom *room, uint64_t width) {
  uint64_t asked = width * hint(launch->shape.workers, 0, ACCORD_MOST_LANES), lanes;
  if (has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS))
    lanes = lanes_for_gang_loop(launch, room, width, asked, room->usual_lanes);
  else if (asked && !has_much_work(launch))
    lanes = asked;
  else
    lanes = MAX(lanes_to_spare(launch, room), MAX(asked, room->usual_lanes));
  return in_warps(lanes, room->most_lanes) / width;
}

static uint64_t count_slices(const AccordLaunch *launch, const AccordRoom *room, uint64_t lanes) {
  const AccordWork *work = &launch->work;
  if (!work->may_slice || asks_for_gangs(launch) || work->iterations < 1 ||
      work->iterations > ACCORD_MOST_SLICED_ROWS || work->row_length < 0)
    return 1;
  uint64_t wanted = WAVES_OF_SLICES * room->lanes_at_once / work->iterations;
  uint64_t slices = MIN(wanted, (uint64_t)work->row_length / ROUNDS_IN_A_SLICE) / lanes;
  return MIN(slices, lanes);
}

static AccordGeometry geometry_of_rows(const AccordLaunch *launch, const AccordRoom *room) {
  uint64_t lanes = MIN(room->slice_lanes, room->most_lanes);
  uint64_t slices = count_slices(launch, room, lanes), width = row_width(launch, room);
  if (slices > 1)
    return (AccordGeometry){{launch->work.iterations, slices, 1}, 1, lanes};
  if (has(launch, ACCORD_KERNEL_SETS_WIDTH))
    width = MAX(lanes_to_spare(launch, room), room->flat_lanes);
  if (!has(launch, ACCORD_KERNEL_WORKERS) || has(launch, ACCORD_KERNEL_SETS_WIDTH) ||
      (width > ACCORD_WARP && has(launch, ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS)))
    return (AccordGeometry){{1, 1, 1}, 1, in_warps(width, room->most_lanes)};
  width = power_of_two_for(MIN(width, ACCORD_WARP));
  return (AccordGeometry){{1, 1, 1}, workers_beside(launch, room, width), width};
}

// Shared memory serves a lane's arrays at twice the speed of scratch, even if few gangs then fit.
static void give_lane_memory(AccordLaunch *launch) {
  uint64_t lanes = (uint64_t)launch->geometry.workers * launch->geometry.lanes;
  if (has(launch, ACCORD_KERNEL_LANE_MEMORY) && launch->work.lane_bytes <= MOST_SHARED_BYTES &&
      lanes * launch->work.lane_bytes + launch->kernel->shared_bytes <= MOST_SHARED_BYTES)
    launch->shape.shared_bytes = (int64_t)lanes * launch->work.lane_bytes;
}

void accord_geometry_choose_lanes(AccordLaunch *launch, const AccordRoom *room) {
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
