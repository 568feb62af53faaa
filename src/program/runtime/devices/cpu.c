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

// One thread takes over a contended kernel only for a gain that no noise explains.
static const double least_gain_alone = 1.5;
enum { GROWTH_BETWEEN_TRIALS = 16 }; // of the number of launches

_Thread_local AccordLane accord_lane = {.gangs = {1, 1, 1}, .workers = 1, .lanes = 1};

typedef struct Job {
  const AccordLaunch *launch;
  AccordFunction *code;
  bool is_timed;
  bool is_of_sole_launcher; // see page_copies.c
  uint64_t first_gang, end_gang;
} Job;

static void run_gangs(int thread, int threads, void *context) {
  const Job *job = context;
  const AccordLaunch *launch = job->launch;
  bool is_whole = job->end_gang - job->first_gang == accord_geometry_gang_count(&launch->geometry);
  bool is_timed = job->is_timed && is_whole && !thread;
  int64_t start = is_timed ? accord_now() : 0;
  AccordLane outside = accord_lane;
  accord_lane = (AccordLane){.workers = 1, .lanes = 1};
  if (job->is_of_sole_launcher)
    accord_copies_enter(thread, threads);
  for (uint64_t gang = job->first_gang + thread; gang < job->end_gang; gang += threads) {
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

static void run_part(Job job, uint64_t first, uint64_t end, uint64_t threads) {
  job.first_gang = first;
  job.end_gang = end;
  accord_threads_run((int)MIN(end - first, threads), run_gangs, &job);
}

// The gang that was timed may have had little of the work, and so may its launch. So one thread
// goes on only while it is ahead of what all would have taken. Gives the first gang that it leaves.
static uint64_t run_while_ahead(Job job, uint64_t first, uint64_t gangs, uint64_t threads) {
  AccordContention *seen = &job.launch->state->contention;
  seen->lead += seen->shared_nanoseconds * (double)job.launch->work.iterations;
  for (int64_t start = accord_now(); first < gangs && seen->lead > 0;) {
    uint64_t end = MIN(first + gangs / threads, gangs);
    run_part(job, first, end, 1);
    int64_t now = accord_now();
    seen->lead -= (double)(now - start);
    start = now;
    first = end;
  }
  seen->is_better_alone = seen->lead > 0;
  return first;
}

// Threads that take turns at one cache line may be many times slower than one that needs no
// atomics. So now and then a launch is timed on all threads, and the first gang of the next on one.
// The gangs and their iterations stay the same, so reductions keep their bits. Only the order of
// the atomic updates rests on the choice, and the threads' timing decides that in any case.
static void run_contended(Job job, uint64_t gangs, uint64_t threads) {
  AccordContention *seen = &job.launch->state->contention;
  double iterations = (double)job.launch->work.iterations;
  uint64_t number = seen->launches++, first = 0;
  int64_t start = accord_now();
  if (number == seen->next_trial) {
    run_part(job, 0, gangs, threads);
    seen->shared_nanoseconds = (double)(accord_now() - start) / iterations;
    return;
  }
  if (number > seen->next_trial) {
    run_part(job, 0, ++first, 1);
    double alone = (double)(accord_now() - start) * (double)gangs / iterations;
    seen->is_better_alone = alone * least_gain_alone < seen->shared_nanoseconds;
    seen->next_trial = number * GROWTH_BETWEEN_TRIALS;
    seen->lead = 0;
  }
  if (seen->is_better_alone)
    first = run_while_ahead(job, first, gangs, threads);
  if (first < gangs)
    run_part(job, first, gangs, threads);
}

static void run(const AccordLaunch *launch, uint64_t threads) {
  assert(launch->image->format == ACCORD_FORMAT_FUNCTION);
  assert(launch->geometry.workers == 1 && launch->geometry.lanes == 1);
  uint64_t gangs = accord_geometry_gang_count(&launch->geometry);
  int64_t iterations = launch->work.iterations;
  AccordContention *contention = &launch->state->contention;
  Job job = {.launch = launch, .code = (AccordFunction *)launch->image->data};
  threads = MIN(gangs, threads);
  job.is_timed = threads > 1 && iterations > 0 && iterations <= MOST_ITERATIONS_TIMED;
  if (job.is_timed && is_too_short_to_share(launch))
    threads = 1;
  job.is_of_sole_launcher = accord_copies_begin((int)threads);
  if (job.is_of_sole_launcher && contention->is_possible && threads > 1 && iterations > 0)
    run_contended(job, gangs, threads);
  else
    run_part(job, 0, gangs, threads);
  if (job.is_of_sole_launcher)
    contention->is_possible |= accord_copies_end();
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
