// Judges races by iteration. A clock ticks once for each gang and iteration, and each element keeps
// the time of its last write and of a read. Two accesses race if some loop or gang that is still
// open had begun at the earlier one, and has moved on to another iteration since.
//
// Everything here needs sim's lock.
#ifndef ACCORD_CHECKER_RACES_H
#define ACCORD_CHECKER_RACES_H

#include "checker/access.h"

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
  uint32_t last_index; // the position of the one that varies fastest
  int64_t indices[ACCORD_CHECK_INDICES];
  Run *runs;
  size_t run_count, run_capacity;
} Level;

typedef struct Clock {
  uint32_t now;
  uint32_t depth; // the number of open levels
  uint32_t era;   // changes when the clock starts again
  Level levels[MOST_LEVELS];
} Clock;

extern Clock accord_clock;

// A region's times, one for each granule: the largest size that all its accesses are made of.
// A large region of tiny granules is compact: `writes` holds the reads too. It loses only a read
// whose cell holds a write of the same launch.
typedef struct Cells {
  size_t granule, count;
  uint32_t era;
  uint32_t *writes, *reads; // reads are null until there is one
  uint8_t *readers;         // the sites' numbers
  bool is_compact;
  const AccordCheckSite *reader; // of a compact table; null if it has had none, or several lines
  bool has_had_reader;
} Cells;

// The level at which an access at this time races with the present one, or -1.
static inline int racing_level(const Region *region, uint32_t time) {
  for (uint32_t i = accord_clock.depth; i-- > region->depth;) {
    const Level *level = &accord_clock.levels[i];
    if (time >= level->iterated)
      return -1;
    if (time >= level->began) {
      uint32_t needed = ACCORD_LOOP_ASSERTED | (region->depth ? ACCORD_LOOP_LANES : 0);
      return !i || (level->loop->flags & needed) == needed ? (int)i : -1;
    }
  }
  return -1;
}

// A time that races with this read races with more of what follows, so it stays.
static inline void record_read(const Region *region, size_t cell, uint8_t site_number) {
  Cells *cells = region->cells;
  if (cells->is_compact) {
    uint32_t time = cells->writes[cell];
    if (time & TIME_READ ? racing_level(region, time) < 0 : time < accord_clock.levels[0].began)
      cells->writes[cell] = accord_clock.now | TIME_READ;
  } else if (racing_level(region, cells->reads[cell]) < 0) {
    cells->reads[cell] = accord_clock.now;
    cells->readers[cell] = site_number;
  }
}

void accord_races_begin_launch(void);
// Checks and records an access, before its region's marks change.
void accord_races_visit(const Access *access);
void accord_races_forget(Region *region);

// `i = 3, j = 0`; empty outside loops.
Phrase accord_races_iteration(void);
// The same for the level of this number at an earlier time; empty if it is no longer known.
Phrase accord_races_iteration_at(int number, uint32_t time, const AccordCheckLoop **loop);
// How far a number is from the nearest index of the open loops.
int64_t accord_races_distance_from_index(int64_t number);

#endif
