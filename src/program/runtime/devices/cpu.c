// The host and multicore devices, which run gangs of one lane on the host's own memory.
#include "runtime/devices/cpu.h"

#include "runtime/devices/geometry.h"
#include "runtime/devices/page_copies.h"
#include "runtime/devices/threads.h"
#include "runtime/devices/x86_64.h"
#include "runtime/registry.h"

#include <assert.h>
#include <sys/param.h>
#include <unistd.h>

// Waking threads costs about this much, so shorter kernels run their gangs on the calling thread.
enum { NANOSECONDS_WORTH_SHARING = 2000, MOST_ITERATIONS_TIMED = 1 << 14, PICOSECONDS = 1000 };

_Thread_local AccordLane accord_lane = {.gangs = {1, 1, 1}, .workers = 1, .lanes = 1};

typedef struct Job {
  const AccordLaunch *launch;
  AccordFunction *code;
  bool is_timed;
  bool may_copy_pages;
} Job;

static void run_gangs(int thread, int threads, void *context) {
  const Job *job = context;
  const AccordLaunch *launch = job->launch;
  int64_t start = job->is_timed && !thread ? accord_now() : 0;
  AccordLane outside = accord_lane;
  accord_lane = (AccordLane){.workers = 1, .lanes = 1};
  if (job->may_copy_pages)
    accord_copies_enter(thread, threads);
  for (uint64_t gang = thread; gang < accord_geometry_gang_count(&launch->geometry);
       gang += threads) {
    accord_geometry_enter_gang(&launch->geometry, gang);
    job->code(launch->parameters);
  }
  accord_copies_leave();
  accord_lane = outside;
  if (start)
    launch->state->picoseconds =
        1 + (accord_now() - start) * PICOSECONDS * threads / launch->work.iterations;
}

// The gangs stay the same either way, so that timing never changes a result.
static bool is_too_short_to_share(const AccordLaunch *launch) {
  int64_t picoseconds = launch->state->picoseconds;
  return picoseconds &&
         picoseconds * launch->work.iterations < (int64_t)NANOSECONDS_WORTH_SHARING * PICOSECONDS;
}

static void run(const AccordLaunch *launch, uint64_t threads) {
  assert(launch->image->format == ACCORD_FORMAT_FUNCTION);
  assert(launch->geometry.workers == 1 && launch->geometry.lanes == 1);
  uint64_t gangs = accord_geometry_gang_count(&launch->geometry);
  int64_t iterations = launch->work.iterations;
  Job job = {.launch = launch, .code = (AccordFunction *)launch->image->data};
  job.is_timed = threads > 1 && gangs > 1 && iterations > 0 && iterations <= MOST_ITERATIONS_TIMED;
  if (job.is_timed && is_too_short_to_share(launch))
    threads = 1;
  int count = (int)MIN(gangs, threads);
  job.may_copy_pages = accord_copies_begin(count);
  accord_threads_run(count, run_gangs, &job);
  if (job.may_copy_pages)
    accord_copies_end();
}

size_t accord_host_memory(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static int count_host(const char **reason) {
  (void)reason;
  return 1;
}

static int count_multicore(const char **reason) {
  *reason = accord_threads_library();
  return accord_threads_count() > 0;
}

static void describe_host(int number, AccordProperties *properties) {
  (void)number;
  *properties = (AccordProperties){"one thread", "Accord", "no library", accord_host_memory()};
}

static void describe_multicore(int number, AccordProperties *properties) {
  describe_host(number, properties);
  int threads = accord_threads_count();
  snprintf(properties->name, sizeof properties->name, "%d thread%s", threads,
           threads == 1 ? "" : "s");
  snprintf(properties->driver, sizeof properties->driver, "%s", accord_threads_library());
}

static uint32_t targets(void) {
  if (accord_processor_is_wide())
    return ACCORD_TARGET_CPU | ACCORD_TARGET_WIDE_CPU;
  return ACCORD_TARGET_CPU;
}

static void plan_host(AccordDevice *device, AccordLaunch *launch) {
  (void)device;
  accord_geometry_cpu(launch, 1);
}

static void plan_multicore(AccordDevice *device, AccordLaunch *launch) {
  (void)device;
  accord_geometry_cpu(launch, accord_threads_count());
}

static void launch_host(AccordQueue *queue, const AccordLaunch *launch) {
  (void)queue;
  run(launch, 1);
}

static void launch_multicore(AccordQueue *queue, const AccordLaunch *launch) {
  (void)queue;
  run(launch, accord_threads_count());
}

const AccordOperations accord_host = {.name = "host",
                                      .type = acc_device_host,
                                      .bit = ACCORD_ON_HOST,
                                      .shares_memory = true,
                                      .count = count_host,
                                      .describe = describe_host,
                                      .targets = targets,
                                      .plan = plan_host,
                                      .launch = launch_host};

const AccordOperations accord_multicore = {.name = "multicore",
                                           .type = acc_device_multicore,
                                           .bit = ACCORD_ON_MULTICORE,
                                           .shares_memory = true,
                                           .count = count_multicore,
                                           .describe = describe_multicore,
                                           .targets = targets,
                                           .plan = plan_multicore,
                                           .launch = launch_multicore};
