// Makes the tables of times, as coarse and as small as the accesses allow.
#include "checker/state/cells.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_COMPACT_BYTES = 256 << 10, LARGEST_COMPACT_GRANULE = 2 };

static bool wants_compact(size_t bytes, size_t granule) {
  return granule <= LARGEST_COMPACT_GRANULE && bytes >= LEAST_COMPACT_BYTES;
}

Cells *accord_cells_make(size_t bytes, size_t granule) {
  Cells *cells = accord_host_allocate(sizeof *cells);
  *cells = (Cells){.granule = granule,
                   .count = bytes / granule + 1,
                   .era = accord_clock.era,
                   .is_compact = wants_compact(bytes, granule)};
  cells->writes = accord_host_allocate(cells->count * sizeof *cells->writes);
  return cells;
}

void accord_cells_add_reads(Cells *cells) {
  assert(!cells->is_compact && !cells->reads);
  cells->reads = accord_host_allocate(cells->count * sizeof *cells->reads);
  cells->readers = accord_host_allocate(cells->count);
}

// Untouched parts of the table stay untouched, and so take no memory.
static void *spread(void *old, size_t count, size_t bytes, size_t factor) {
  static const uint32_t zero;
  if (!old)
    return NULL;
  char *table = accord_host_allocate(count * factor * bytes);
  for (size_t i = 0; i < count; i++) {
    const char *cell = (char *)old + i * bytes;
    for (size_t k = 0; k < factor && memcmp(cell, &zero, bytes) != 0; k++)
      memcpy(table + (i * factor + k) * bytes, cell, bytes);
  }
  free(old);
  return table;
}

static void make_compact(Cells *cells) {
  for (size_t i = 0; cells->reads && i < cells->count; i++)
    if (cells->reads[i] && cells->writes[i] < accord_clock.levels[0].began)
      cells->writes[i] = cells->reads[i] | TIME_READ;
  cells->has_had_reader |= cells->reads != NULL;
  free(cells->reads);
  free(cells->readers);
  cells->reads = NULL;
  cells->readers = NULL;
  cells->is_compact = true;
}

void accord_cells_refine(Cells *cells, size_t bytes, size_t granule) {
  assert(granule < cells->granule && cells->granule % granule == 0);
  size_t factor = cells->granule / granule;
  if (wants_compact(bytes, granule))
    make_compact(cells);
  cells->writes = spread(cells->writes, cells->count, sizeof *cells->writes, factor);
  cells->reads = spread(cells->reads, cells->count, sizeof *cells->reads, factor);
  cells->readers = spread(cells->readers, cells->count, sizeof *cells->readers, factor);
  cells->count *= factor;
  cells->granule = granule;
}

void accord_cells_free(Cells *cells) {
  if (!cells)
    return;
  free(cells->writes);
  free(cells->reads);
  free(cells->readers);
  free(cells);
}
