// Runs a kernel's lanes on one thread: one after another, or as fibers where they meet at barriers.
#include "abi/machine.h"
#include "runtime/devices/geometry.h"
#include "runtime/devices/sim.h"
#include "runtime/devices/x86_64.h"
#include "runtime/explanations/fail.h"
#include "runtime/settings.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

typedef enum Meeting { GANG_BARRIER, WORKER_BARRIER, SHUFFLE } Meeting;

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
  Meeting meeting;       // which kind it waits at
  uint32_t first, count; // the lanes that it waits for
  uint64_t offered, received;
  uint32_t partner;
} Fiber;

_Thread_local AccordSimRun accord_sim_run;

static struct {
  void (*code)(const void *parameters);
  const void *parameters;
  void *host_stack, *scheduler_stack;
  Fiber *running; // null unless lanes are fibers
  uint32_t fiber_count;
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

// Sanitizers would lose count of frames that are entered and never left.
#define NEVER_RETURNS __attribute__((disable_sanitizer_instrumentation))

NEVER_RETURNS static void run_fiber(void) {
  gang.code(gang.parameters);
  gang.running->has_ended = true;
  accord_processor_switch_stacks(&gang.running->stack, gang.scheduler_stack);
}

static uint64_t meet(Meeting meeting, uint32_t first, uint32_t count) {
  Fiber *fiber = gang.running;
  assert(!fiber->is_waiting && first < gang.fiber_count);
  fiber->is_waiting = true;
  fiber->meeting = meeting;
  fiber->first = first;
  fiber->count = MIN(count, gang.fiber_count - first);
  accord_processor_switch_stacks(&fiber->stack, gang.scheduler_stack);
  return fiber->received;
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
  uint32_t number = gang.running - gang.fibers;
  gang.running->offered = value;
  gang.running->partner = distance < width ? number ^ distance : number;
  return meet(SHUFFLE, number & ~(width - 1), width);
}

static bool have_all_arrived(const Fiber *waiter) {
  for (uint32_t i = waiter->first; i < waiter->first + waiter->count; i++) {
    const Fiber *other = &gang.fibers[i];
    if (!other->has_ended && !(other->is_waiting && other->meeting == waiter->meeting &&
                               other->first == waiter->first && other->count == waiter->count))
      return false;
  }
  return true;
}

static void release(uint32_t first, uint32_t count) {
  for (Fiber *fiber = &gang.fibers[first]; fiber < &gang.fibers[first + count]; fiber++) {
    const Fiber *partner = &gang.fibers[fiber->partner];
    bool has_partner = fiber->partner < gang.fiber_count && !partner->has_ended;
    fiber->received = has_partner ? partner->offered : fiber->offered;
    fiber->is_waiting = false;
  }
}

// Lets each complete group go on, and says whether there was one.
static bool release_groups(void) {
  bool has_released = false;
  for (uint32_t i = 0; i < gang.fiber_count; i++) {
    const Fiber *fiber = &gang.fibers[i];
    if (!fiber->is_waiting || !have_all_arrived(fiber))
      continue;
    i = fiber->first + fiber->count - 1;
    release(fiber->first, fiber->count);
    has_released = true;
  }
  return has_released;
}

// Runs each lane that can run until it waits or ends, and says whether any has yet to end.
static bool run_round(void) {
  bool has_waiting = false;
  Order order = new_order(gang.fiber_count);
  for (uint32_t i = 0; i < gang.fiber_count; i++) {
    Fiber *fiber = &gang.fibers[next_in(&order)];
    if (!fiber->has_ended && !fiber->is_waiting) {
      accord_lane.worker = fiber->worker;
      accord_lane.lane = fiber->lane;
      gang.running = fiber;
      accord_processor_switch_stacks(&gang.scheduler_stack, fiber->stack);
    }
    has_waiting |= !fiber->has_ended;
  }
  gang.running = NULL;
  return has_waiting;
}

// After a round every lane has ended or waits. So if no group is complete then, none ever will be.
static void run_as_fibers(const AccordLaunch *launch) {
  assert(launch->geometry.workers * launch->geometry.lanes <= ACCORD_MOST_LANES);
  gang.fiber_count = 0;
  for (uint32_t worker = 0; worker < launch->geometry.workers; worker++)
    for (uint32_t lane = 0; lane < launch->geometry.lanes; lane++) {
      char *top = accord_sim_stack_top(1 + gang.fiber_count);
      gang.fibers[gang.fiber_count++] = (Fiber){.stack = accord_processor_new_stack(top, run_fiber),
                                                .stack_top = top,
                                                .worker = worker,
                                                .lane = lane};
    }
  while (run_round())
    if (!release_groups())
      accord_fail(&(AccordCause){.site = launch->site}, acc_error_execution,
                  "the lanes of gang %u wait at different barriers, and none can go on\n"
                  "  help: all lanes of a gang must reach the same worker and vector loops",
                  accord_lane.gang[0]);
}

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
      run_as_fibers(launch);
    else
      run_in_turn(geometry);
  }
}

NEVER_RETURNS static void run_kernel(void) {
  run_gangs(accord_sim_run.launch);
  accord_processor_switch_stacks(&gang.scheduler_stack, gang.host_stack);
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
  char *shared = carve(parameters, kernel->shared_bytes);
  gang.code = (AccordFunction *)launch->image->data;
  gang.stack_slot = NULL;
  gang.parameters = memcpy(parameters, launch->parameters, kernel->parameter_bytes);
  AccordLane outside = accord_lane;
  accord_lane = (AccordLane){
      .workers = launch->geometry.workers, .lanes = launch->geometry.lanes, .shared = shared};
  accord_sim_run = (AccordSimRun){device, launch};
  accord_processor_switch_stacks(&gang.host_stack, accord_processor_new_stack(shared, run_kernel));
  accord_sim_run = (AccordSimRun){0};
  accord_lane = outside;
}
