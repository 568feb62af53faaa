// Follows the gangs and loops of the running kernel, and remembers when each iteration ran.
#include "checker/races.h"

#include "checker/launch.h"
#include "checker/session.h"
#include "runtime/explanations/fail.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RUNS = 1 << 18, PROGRESS_TICKS = 1 << 22 };

Clock accord_clock;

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
  accord_session_progress(accord_running.site, PROGRESS_TICKS / TIME_STEP);
  if (!accord_clock.now)
    start_era();
}

static inline uint32_t tick(void) {
  accord_clock.now += TIME_STEP;
  if (accord_clock.now % PROGRESS_TICKS == 0)
    pass_milestone();
  return accord_clock.now;
}

void accord_races_begin_launch(void) {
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
  Level *level = &accord_clock.levels[depth < MOST_LEVELS ? accord_clock.depth++ : depth - 1];
  level->loop = loop;
  level->began = level->iterated = tick();
  level->last_index = !!loop->indices[1] + !!loop->indices[2];
  // The outermost loops also explain races between gangs.
  if (depth > 1)
    level->run_count = 0;
  return depth;
}

void accord_check_end(uint32_t depth) {
  if (depth)
    accord_clock.depth = depth;
}

static __attribute__((noinline)) void add_run(Level *level) {
  if (level->run_count == MOST_RUNS) {
    level->run_count = MOST_RUNS / 2;
    memmove(level->runs, level->runs + MOST_RUNS / 2, MOST_RUNS / 2 * sizeof(Run));
  } else if (level->run_count == level->run_capacity) {
    level->run_capacity = level->run_capacity ? 2 * level->run_capacity : 16;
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

static void add_indices(Phrase *phrase, const AccordCheckLoop *loop, const int64_t *indices) {
  for (int i = 0; i < ACCORD_CHECK_INDICES && loop->indices[i]; i++)
    if (*loop->indices[i])
      *phrase = accord_phrase("%s%s%s = %ld", phrase->text, *phrase->text ? ", " : "",
                              loop->indices[i], indices[i]);
}

Phrase accord_races_iteration(void) {
  Phrase phrase = {""};
  for (uint32_t i = 1; accord_is_in_kernel && i < accord_clock.depth; i++) {
    const Level *level = &accord_clock.levels[i];
    if (level->iterated != level->began)
      add_indices(&phrase, level->loop, level->indices);
  }
  return phrase;
}

Phrase accord_races_iteration_at(int number, uint32_t time, const AccordCheckLoop **loop) {
  const Level *level = &accord_clock.levels[number ? number : 1];
  Phrase phrase = {""};
  size_t count = level->run_count;
  while (count && level->runs[count - 1].time > time)
    count--;
  if (!count)
    return phrase;
  Run run = level->runs[count - 1];
  uint32_t steps = run.count > 1 ? (time - run.time) / run.interval : 0;
  run.indices[!!run.loop->indices[1] + !!run.loop->indices[2]] +=
      (steps < run.count ? steps : run.count - 1) * run.step;
  for (int i = 1; i < number; i++)
    add_indices(&phrase, accord_clock.levels[i].loop, accord_clock.levels[i].indices);
  add_indices(&phrase, run.loop, run.indices);
  *loop = run.loop;
  return phrase;
}

int64_t accord_races_distance_from_index(int64_t number) {
  int64_t least = INT32_MAX;
  for (uint32_t i = 1; accord_is_in_kernel && i < accord_clock.depth; i++)
    for (uint32_t k = 0; k <= accord_clock.levels[i].last_index; k++) {
      int64_t distance = labs(number - accord_clock.levels[i].indices[k]);
      least = distance < least ? distance : least;
    }
  return least;
}
