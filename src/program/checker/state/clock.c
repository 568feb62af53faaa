// Reads from the clock which iteration ran when.
#include "checker/state/clock.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

Clock accord_clock;

static Iteration *add_loop(Position *position, const AccordCheckLoop *loop,
                           const int64_t *indices) {
  assert(position->count < MOST_LEVELS);
  Iteration *iteration = &position->loops[position->count++];
  *iteration = (Iteration){.loop = loop, .has_started = true};
  memcpy(iteration->indices, indices, sizeof iteration->indices);
  return iteration;
}

Position accord_clock_position(void) {
  Position position = {0};
  for (uint32_t i = 1; i < accord_clock.depth; i++) {
    const Level *level = &accord_clock.levels[i];
    add_loop(&position, level->loop, level->indices)->has_started = level->iterated != level->began;
  }
  return position;
}

static const Run *run_at(const Level *level, uint32_t time) {
  for (size_t i = level->run_count; i--;)
    if (level->runs[i].time <= time)
      return &level->runs[i];
  return NULL;
}

// How many of the run's iterations came before the one at this time.
static uint32_t steps_into(const Run *run, uint32_t time) {
  if (run->count == 1)
    return 0;
  return MIN((time - run->time) / run->interval, run->count - 1);
}

Position accord_clock_position_at(uint32_t level, uint32_t time) {
  assert(level < accord_clock.depth);
  Position position = {0};
  const Run *run = run_at(&accord_clock.levels[MAX(level, 1)], time);
  if (!run)
    return position;
  for (uint32_t i = 1; i < level; i++)
    add_loop(&position, accord_clock.levels[i].loop, accord_clock.levels[i].indices);
  Iteration *last = add_loop(&position, run->loop, run->indices);
  last->indices[loop_last_index(run->loop)] += steps_into(run, time) * run->step;
  return position;
}
