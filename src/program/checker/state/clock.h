// The clock by which races are judged. Everything here needs sim's lock.
//
// Sim runs a checked kernel's gangs and iterations one after another, and the clock ticks as each
// starts. For each open loop it keeps when the loop `began` and when it last `iterated`. Loops
// nest, so these times rise from the outermost inwards, and cut the past into stretches:
//
// - from a loop's `began` to its `iterated`: another iteration of this loop, within the present
//   iteration of every loop around it;
// - from there to the next loop's `began`: the present iteration, and so in program order;
// - before all of them: an earlier launch.
//
// Only an access from a stretch of the first sort can race with the present one, and it does if
// that loop's iterations may run at once. This asks which iterations the two were in, not which ran
// first, so the verdict holds for any schedule.
#ifndef ACCORD_CHECKER_STATE_CLOCK_H
#define ACCORD_CHECKER_STATE_CLOCK_H

#include "abi/check.h"

#include <stdbool.h>
#include <stddef.h>

enum { MOST_LEVELS = 16 };

// Times are multiples of the step. A cell's time also says if it is that of an atomic write, or in
// a compact table of a read.
enum { TIME_ATOMIC = 1, TIME_READ = 2, TIME_STEP = 4 };

// Iterations that are evenly spaced, in time and in their last index.
typedef struct Run {
  const AccordCheckLoop *loop;
  uint32_t time, interval, count;
  int64_t indices[ACCORD_CHECK_INDICES], step;
} Run;

// The gangs are level 0, and each open loop is another.
typedef struct Level {
  const AccordCheckLoop *loop;
  uint32_t began, iterated;
  uint32_t last_index; // of the loop
  int64_t indices[ACCORD_CHECK_INDICES];
  Run *runs; // in order of time
  size_t run_count, run_capacity;
} Level;

typedef struct Clock {
  uint32_t now;
  uint32_t depth; // the number of open levels
  uint32_t era;   // changes when the clock starts again; times of another era mean nothing
  Level levels[MOST_LEVELS];
} Clock;

// Hidden here too, so that other files reach it without first loading its address.
extern __attribute__((visibility("hidden"))) Clock accord_clock;

// The position of the index that varies fastest.
static inline uint32_t loop_last_index(const AccordCheckLoop *loop) {
  return !!loop->indices[1] + !!loop->indices[2];
}

// The level at which an access at this time races with the present one, or -1. The levels outside
// `depth` each have their own instance of the memory, so only lanes can meet in private memory. A
// loop that the user has not called independent runs at once only where that is proved safe.
static inline int racing_level(uint32_t depth, uint32_t time) {
  for (uint32_t i = accord_clock.depth; i-- > depth;) {
    const Level *level = &accord_clock.levels[i];
    if (time >= level->iterated)
      return -1;
    if (time >= level->began) {
      uint32_t needed = ACCORD_LOOP_ASSERTED | (depth ? ACCORD_LOOP_LANES : 0);
      bool runs_at_once = !i || (level->loop->flags & needed) == needed;
      return runs_at_once ? (int)i : -1;
    }
  }
  return -1;
}

typedef struct Iteration {
  const AccordCheckLoop *loop;
  int64_t indices[ACCORD_CHECK_INDICES];
  bool has_started; // if not, the indices are those of an earlier loop
} Iteration;

// Where a kernel is in each of its open loops, outermost first.
typedef struct Position {
  uint32_t count;
  Iteration loops[MOST_LEVELS];
} Position;

Position accord_clock_position(void);
// The same at an earlier time, down to a level. Gangs are told by their outermost loop. It has no
// loops if that time is no longer known.
// Needs: a level that is open.
Position accord_clock_position_at(uint32_t level, uint32_t time);

#endif
