// Follows the gangs and loops of the running kernel, and remembers when each iteration ran.
#include "checker/entries/iterations.h"

#include "checker/output/progress.h"
#include "checker/state/clock.h"
#include "checker/state/launch.h"
#include "runtime/explanations/fail.h"

#include <string.h>
#include <sys/param.h>

enum { FIRST_RUNS = 16, MOST_RUNS = 1 << 18, PROGRESS_TICKS = 1 << 22 };

// All that went before then counts as in order, which may hide a race but invents none. Sites must
// look again, since their quick paths do not test the era of their cells.
static void start_era(void) {
  accord_clock.era++;
  accord_clock.now = TIME_STEP;
  for (uint32_t i = 0; i < MOST_LEVELS; i++) {
    accord_clock.levels[i].began = accord_clock.levels[i].iterated = accord_clock.now;
    accord_clock.levels[i].run_count = 0;
  }
  accord_launch_forget_sites(NULL);
}

static __attribute__((noinline)) void pass_milestone(void) {
  accord_progress_iterations(accord_running.site, PROGRESS_TICKS / TIME_STEP);
  if (!accord_clock.now)
    start_era();
}

// Zero is a milestone too, so one test also finds that the clock has wrapped round.
static inline uint32_t tick(void) {
  accord_clock.now += TIME_STEP;
  if (accord_clock.now % PROGRESS_TICKS == 0)
    pass_milestone();
  return accord_clock.now;
}

// A new era hides nothing between launches, so it starts early there.
void accord_iterations_begin_launch(void) {
  if (accord_clock.now > UINT32_MAX / 4 * 3)
    start_era();
  accord_clock.depth = 1;
  accord_clock.levels[0].began = accord_clock.levels[0].iterated = tick();
  accord_clock.levels[1].run_count = 0;
}

void accord_check_gang(void) {
  if (!accord_is_in_kernel)
    return;
  accord_clock.depth = 1;
  accord_clock.levels[0].iterated = tick();
}

uint32_t accord_check_begin(const AccordCheckLoop *loop) {
  uint32_t depth = accord_clock.depth;
  if (!accord_is_in_kernel)
    return 0;
  // Loops too deep to follow share the last level, which hides races but invents none.
  accord_clock.depth = MIN(depth + 1, MOST_LEVELS);
  Level *level = &accord_clock.levels[accord_clock.depth - 1];
  level->loop = loop;
  level->began = level->iterated = tick();
  level->last_index = loop_last_index(loop);
  // The outermost loops also explain races between gangs.
  if (depth > 1)
    level->run_count = 0;
  return depth;
}

void accord_check_end(uint32_t depth) {
  if (depth)
    accord_clock.depth = depth;
}

// Runs serve only to name an earlier iteration, so the older half may go when there are too many.
static __attribute__((noinline)) void add_run(Level *level) {
  if (level->run_count == MOST_RUNS) {
    level->run_count = MOST_RUNS / 2;
    memmove(level->runs, level->runs + MOST_RUNS / 2, MOST_RUNS / 2 * sizeof(Run));
  } else if (level->run_count == level->run_capacity) {
    level->run_capacity = MAX(2 * level->run_capacity, FIRST_RUNS);
    level->runs = accord_host_resize(level->runs, level->run_capacity * sizeof(Run));
  }
  Run *run = &level->runs[level->run_count++];
  *run = (Run){.loop = level->loop, .time = level->iterated, .count = 1};
  memcpy(run->indices, level->indices, sizeof run->indices);
}

static inline bool extend_run(Run *run, const Level *level) {
  uint32_t last = level->last_index, elapsed = level->iterated - run->time;
  int64_t moved = level->indices[last] - run->indices[last];
  if (run->loop != level->loop || (last > 0 && run->indices[0] != level->indices[0]) ||
      (last > 1 && run->indices[1] != level->indices[1]))
    return false;
  if (run->count == 1) {
    run->interval = elapsed;
    run->step = moved;
  }
  bool fits = elapsed == run->count * run->interval && moved == run->count * run->step;
  run->count += fits;
  return fits;
}

void accord_check_iterate(int64_t first, int64_t second, int64_t third) {
  if (!accord_is_in_kernel)
    return;
  Level *level = &accord_clock.levels[accord_clock.depth - 1];
  level->iterated = tick();
  level->indices[0] = first;
  level->indices[1] = second;
  level->indices[2] = third;
  if (!level->run_count || !extend_run(&level->runs[level->run_count - 1], level))
    add_run(level);
}
