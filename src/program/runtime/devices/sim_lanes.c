// Runs a kernel's lanes on one thread: one after another, or as fibers where they meet at barriers.
#include "abi/machine.h"
#include "abi/reduce.h"
#include "runtime/devices/geometry.h"
#include "runtime/devices/sim.h"
#include "runtime/devices/x86_64.h"
#include "runtime/explanations/fail.h"
#include "runtime/settings.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

typedef enum Purpose { GANG_BARRIER, WORKER_BARRIER, SHUFFLE, COMBINATION } Purpose;

typedef struct Meeting {
  Purpose purpose;
  uint16_t first, count; // the lanes that take part
} Meeting;

// Visits the numbers below `count`, each once.
typedef struct Order {
  uint64_t count, number, step;
} Order;

typedef struct Fiber {
  void *stack;
  const char *stack_top;
  void *stack_slot;
  uint32_t worker, lane;
  bool has_ended, is_waiting;
  Meeting meeting;        // that it waits at
  AccordPart *part;       // that it brings to a shuffle or a combination, and takes the result in
  uint32_t partner;       // in a shuffle
  AccordOperator combine; // in a combination
} Fiber;

_Thread_local AccordSimRun accord_sim_run;

static struct {
  void (*code)(const void *parameters);
  const void *parameters;
  void *host_stack, *kernel_stack;
  Fiber *running; // null unless lanes are fibers
  uint32_t fiber_count, ended_count;
  Order round; // in which the fibers get their next turns
  uint32_t turns_left;
  Fiber fibers[ACCORD_MOST_LANES];
  void *stack_slot; // unless lanes are fibers
  uint64_t draws;   // of random numbers, in all launches
} gang;

// SplitMix64.
static uint64_t draw(void) {
  uint64_t bits =
      accord_settings()->sim_seed * 0xD1342543DE82EF95 + ++gang.draws * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

static uint64_t common_divisor(uint64_t first, uint64_t second) {
  return second ? common_divisor(second, first % second) : first;
}

// Ascending without a seed. Any step that shares no divisor with the count visits every number.
// count - 1 is such a step, so the search ends below the count, and one subtraction wraps a number.
static Order new_order(uint64_t count) {
  if (count < 2 || !accord_settings()->sim_seed)
    return (Order){count, 0, 1};
  Order order = {count, draw() % count, draw() % count};
  while (common_divisor(count, order.step) != 1)
    order.step++;
  assert(order.step < count);
  return order;
}

static uint64_t next_in(Order *order) {
  uint64_t number = order->number;
  order->number += order->step;
  if (order->number >= order->count)
    order->number -= order->count;
  return number;
}

const AccordLaunch *accord_sim_launch(void) {
  return accord_sim_run.launch;
}

bool accord_sim_is_shared(const void *address) {
  return address >= accord_lane.shared && (const char *)address < accord_sim_stack_top(0);
}

bool accord_sim_is_in_stack(const void *address) {
  const char *top = gang.running ? gang.running->stack_top : accord_lane.shared;
  return (uintptr_t)top - 1 - (uintptr_t)address < accord_sim_stack_bytes(gang.running != NULL);
}

void **accord_sim_stack_slot(void) {
  return gang.running ? &gang.running->stack_slot : &gang.stack_slot;
}

// ---- Meetings ----

static bool is_at(const Fiber *fiber, Meeting meeting) {
  return fiber->is_waiting && memcmp(&fiber->meeting, &meeting, sizeof meeting) == 0;
}

static bool have_all_arrived(Meeting meeting) {
  const Fiber *members = &gang.fibers[meeting.first];
  for (uint32_t i = 0; i < meeting.count; i++)
    if (!is_at(&members[i], meeting) && !members[i].has_ended)
      return false;
  return true;
}

// The second word of a part keeps what the first was, for the partner.
static void shuffle(Fiber *members, uint32_t count) {
  for (Fiber *fiber = members; fiber < members + count; fiber++) {
    const Fiber *partner = &gang.fibers[fiber->partner];
    if (!fiber->has_ended && fiber->partner < gang.fiber_count && !partner->has_ended)
      (*fiber->part)[0] = (*partner->part)[1];
  }
}

// In the order in which a GPU's shuffles bring the values to the first lane.
static void combine(const Fiber *members, uint32_t count) {
  for (uint32_t distance = count / 2; distance; distance /= 2)
    for (uint32_t i = 0; i < distance; i++)
      *members[i].part = members->combine(*members[i].part, *members[i + distance].part);
  for (uint32_t i = 1; i < count; i++) {
    assert(!members[i].has_ended);
    *members[i].part = *members->part;
  }
}

static void release(Meeting meeting) {
  Fiber *members = &gang.fibers[meeting.first];
  if (meeting.purpose == SHUFFLE)
    shuffle(members, meeting.count);
  else if (meeting.purpose == COMBINATION)
    combine(members, meeting.count);
  for (uint32_t i = 0; i < meeting.count; i++)
    members[i].is_waiting = false;
}

// Lets each complete group go on, and says whether there was one.
static bool release_groups(void) {
  bool has_released = false;
  for (uint32_t i = 0; i < gang.fiber_count; i++) {
    Meeting meeting = gang.fibers[i].meeting;
    if (!gang.fibers[i].is_waiting || !have_all_arrived(meeting))
      continue;
    i = meeting.first + meeting.count - 1;
    release(meeting);
    has_released = true;
  }
  return has_released;
}

// ---- Fibers ----

static void start_round(void) {
  gang.round = new_order(gang.fiber_count);
  gang.turns_left = gang.fiber_count;
}

// After a round every lane has ended or waits. So if no group is complete then, none ever will be.
__attribute__((noinline)) static void end_round(void) {
  if (!release_groups())
    accord_fail(&(AccordCause){.site = accord_sim_run.launch->site}, acc_error_execution,
                "the lanes of gang %u wait at different barriers, and none can go on\n"
                "  help: all lanes of a gang must reach the same worker and vector loops",
                accord_lane.gang[0]);
}

// Needs: a lane that has not ended.
static inline Fiber *next_to_run(void) {
  for (;;) {
    if (!gang.turns_left) {
      end_round();
      start_round();
    }
    gang.turns_left--;
    Fiber *fiber = &gang.fibers[next_in(&gang.round)];
    if (!fiber->has_ended && !fiber->is_waiting)
      return fiber;
  }
}

// Lanes go straight to each other, with no scheduler between them.
static inline Fiber *give_turn(void) {
  gang.running = next_to_run();
  accord_lane.worker = gang.running->worker;
  accord_lane.lane = gang.running->lane;
  return gang.running;
}

// Sanitizers would lose count of frames that are entered and never left.
#define NEVER_RETURNS __attribute__((disable_sanitizer_instrumentation))

NEVER_RETURNS static void run_fiber(void) {
  gang.code(gang.parameters);
  Fiber *fiber = gang.running;
  fiber->has_ended = true;
  void *next = gang.kernel_stack;
  if (++gang.ended_count < gang.fiber_count)
    next = give_turn()->stack;
  accord_processor_switch_stacks(&fiber->stack, next);
}

// The switch comes last here and in the callers, so that it goes straight back into the kernel.
static void meet(Purpose purpose, uint32_t first, uint32_t count) {
  Fiber *fiber = gang.running;
  assert(!fiber->is_waiting && first < gang.fiber_count);
  fiber->is_waiting = true;
  fiber->meeting = (Meeting){purpose, first, MIN(count, gang.fiber_count - first)};
  if (give_turn() != fiber)
    accord_processor_switch_stacks(&fiber->stack, gang.running->stack);
}

static bool has_company(void) {
  if (accord_sim_run.launch && gang.running)
    return true;
  if (accord_sim_run.launch && accord_lane.workers * accord_lane.lanes > 1)
    accord_fail(&(AccordCause){.site = accord_sim_run.launch->site}, acc_error_execution,
                "lanes meet at a barrier in a kernel that was compiled as having none; this is a "
                "fault in Accord");
  return false;
}

void accord_sim_gang_barrier(void) {
  if (has_company())
    meet(GANG_BARRIER, 0, gang.fiber_count);
}

void accord_sim_worker_barrier(void) {
  if (has_company())
    meet(WORKER_BARRIER, accord_lane.worker * accord_lane.lanes, accord_lane.lanes);
}

uint64_t accord_sim_shuffle(uint64_t value, uint32_t distance, uint32_t width) {
  if (!has_company())
    return value;
  Fiber *fiber = gang.running;
  uint32_t number = fiber - gang.fibers;
  AccordPart part = {value, value};
  fiber->part = &part;
  fiber->partner = distance < width ? number ^ distance : number;
  meet(SHUFFLE, number & ~(width - 1), width);
  fiber->part = NULL;
  return part[0];
}

void accord_sim_combine(AccordPart *part, AccordOperator operation, uint32_t width) {
  if (!has_company())
    return;
  Fiber *fiber = gang.running;
  fiber->part = part;
  fiber->combine = operation;
  meet(COMBINATION, (fiber - gang.fibers) & ~(width - 1), width);
}

static void run_as_fibers(const AccordGeometry *geometry) {
  assert(geometry->workers * geometry->lanes <= ACCORD_MOST_LANES);
  gang.fiber_count = gang.ended_count = 0;
  for (uint32_t worker = 0; worker < geometry->workers; worker++)
    for (uint32_t lane = 0; lane < geometry->lanes; lane++) {
      char *top = accord_sim_stack_top(1 + gang.fiber_count);
      gang.fibers[gang.fiber_count++] = (Fiber){.stack = accord_processor_new_stack(top, run_fiber),
                                                .stack_top = top,
                                                .worker = worker,
                                                .lane = lane};
    }
  start_round();
  accord_processor_switch_stacks(&gang.kernel_stack, give_turn()->stack);
  gang.running = NULL;
}

// ---- Gangs ----

static void run_in_turn(const AccordGeometry *geometry) {
  Order workers = new_order(geometry->workers), lanes = new_order(geometry->lanes);
  for (uint32_t worker = 0; worker < geometry->workers; worker++) {
    accord_lane.worker = next_in(&workers);
    for (uint32_t lane = 0; lane < geometry->lanes; lane++) {
      accord_lane.lane = next_in(&lanes);
      gang.code(gang.parameters);
    }
  }
}

static void run_gangs(const AccordLaunch *launch) {
  const AccordGeometry *geometry = &launch->geometry;
  bool needs_fibers =
      (launch->kernel->flags & ACCORD_KERNEL_BARRIERS) && geometry->workers * geometry->lanes > 1;
  Order order = new_order(accord_geometry_gang_count(geometry));
  for (uint64_t i = 0; i < order.count; i++) {
    accord_geometry_enter_gang(geometry, next_in(&order));
    memset(accord_lane.shared, ACCORD_SIM_JUNK, launch->kernel->shared_bytes);
    if (needs_fibers)
      run_as_fibers(geometry);
    else
      run_in_turn(geometry);
  }
}

NEVER_RETURNS static void run_kernel(void) {
  run_gangs(accord_sim_run.launch);
  accord_processor_switch_stacks(&gang.kernel_stack, gang.host_stack);
}

static char *carve(char *top, size_t bytes) {
  return top - bytes - (uintptr_t)(top - bytes) % ACCORD_CACHE_LINE_BYTES;
}

void accord_sim_execute(AccordDevice *device, const AccordLaunch *launch) {
  assert(accord_device_is_locked(device));
  assert(launch->image->format == ACCORD_FORMAT_FUNCTION);
  const AccordKernel *kernel = launch->kernel;
  accord_sim_watch_faults();
  char *parameters = carve(accord_sim_stack_top(0), kernel->parameter_bytes);
  size_t lane_bytes = kernel->flags & ACCORD_KERNEL_LANE_MEMORY ? launch->shape.shared_bytes : 0;
  char *lane_memory = memset(carve(parameters, lane_bytes), ACCORD_SIM_JUNK, lane_bytes);
  char *shared = carve(lane_memory, kernel->shared_bytes);
  gang.code = (AccordFunction *)launch->image->data;
  gang.stack_slot = NULL;
  gang.parameters = memcpy(parameters, launch->parameters, kernel->parameter_bytes);
  AccordLane outside = accord_lane;
  accord_lane = (AccordLane){.workers = launch->geometry.workers,
                             .lanes = launch->geometry.lanes,
                             .shared = shared,
                             .lane_memory = lane_bytes ? lane_memory : NULL};
  accord_sim_run = (AccordSimRun){device, launch};
  accord_processor_switch_stacks(&gang.host_stack, accord_processor_new_stack(shared, run_kernel));
  accord_sim_run = (AccordSimRun){0};
  accord_lane = outside;
}
