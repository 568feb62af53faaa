// The times at which each element of a piece of memory was written and read. Everything here needs
// sim's lock.
#ifndef ACCORD_CHECKER_STATE_CELLS_H
#define ACCORD_CHECKER_STATE_CELLS_H

#include "checker/state/clock.h"

// One cell for each granule: the largest size that all accesses are made of. A large table of tiny
// granules is compact: `writes` holds the reads too. It loses only a read whose cell holds a write
// of the same launch.
typedef struct Cells {
  size_t granule, count;
  uint32_t era;
  uint32_t *writes, *reads; // reads are null until there is one
  uint8_t *readers;         // the sites' numbers
  bool is_compact;
  const AccordCheckSite *reader; // of a compact table; null if it has had none, or several lines
  bool has_had_reader;
} Cells;

// Whether the time in a compact cell can be spared: that of a read as below, and that of a write
// once its launch is over.
static inline bool yields_to_read(uint32_t time, uint32_t depth) {
  if (time & TIME_READ)
    return racing_level(depth, time) < 0;
  return time < accord_clock.levels[0].began;
}

// One read in each cell is enough. If the old one races with this, it is from an earlier iteration
// of a loop that is still open. It then races with the rest of that loop, and what follows the loop
// cannot tell the two apart; so it stays. Otherwise whatever races with it races with this one too.
static inline void record_read(Cells *cells, uint32_t depth, size_t cell, uint8_t site_number) {
  if (cells->is_compact) {
    if (yields_to_read(cells->writes[cell], depth))
      cells->writes[cell] = accord_clock.now | TIME_READ;
  } else if (racing_level(depth, cells->reads[cell]) < 0) {
    cells->reads[cell] = accord_clock.now;
    cells->readers[cell] = site_number;
  }
}

// For memory of so many bytes.
Cells *accord_cells_make(size_t bytes, size_t granule);
// Needs: cells that are not compact, and have no reads.
void accord_cells_add_reads(Cells *cells);
// Cuts each cell into several with its times.
// Needs: a granule that divides the present one.
// Spoils: the numbers of cells, and so what sites remember of this memory.
void accord_cells_refine(Cells *cells, size_t bytes, size_t granule);
// They may be null.
void accord_cells_free(Cells *cells);

#endif
