// Keeps the times of each element's accesses, and reports those that race.
#include "checker/races.h"

#include "checker/launch.h"
#include "checker/session.h"
#include "checker/threads.h"
#include "runtime/explanations/fail.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_COMPACT_BYTES = 256 << 10, LARGEST_COMPACT_GRANULE = 2 };

// The earlier of two accesses.
typedef struct Rival {
  const AccordCheckSite *site;
  uint32_t time;
  int level;
  bool writes;
} Rival;

void accord_races_forget(Region *region) {
  if (region->cells) {
    free(region->cells->writes);
    free(region->cells->reads);
    free(region->cells->readers);
    free(region->cells);
  }
  region->cells = NULL;
}

static size_t common_divisor(size_t first, size_t second) {
  return second ? common_divisor(second, first % second) : first;
}

// Untouched parts of the table stay untouched, and so take no memory.
static void *spread(void *old, size_t count, size_t bytes, size_t factor) {
  static const uint32_t zero;
  char *table = old ? accord_host_allocate(count * factor * bytes) : NULL;
  for (size_t i = 0; old && i < count; i++)
    for (size_t k = 0; k < factor && memcmp((char *)old + i * bytes, &zero, bytes) != 0; k++)
      memcpy(table + (i * factor + k) * bytes, (char *)old + i * bytes, bytes);
  free(old);
  return table;
}

static bool wants_compact(const Region *region, size_t granule) {
  return granule <= LARGEST_COMPACT_GRANULE && region->bytes >= LEAST_COMPACT_BYTES;
}

static void make_compact(Cells *cells) {
  for (size_t i = 0; cells->reads && i < cells->count; i++)
    if (cells->reads[i] && cells->writes[i] < accord_clock.levels[0].began)
      cells->writes[i] = cells->reads[i] | TIME_READ;
  free(cells->reads);
  free(cells->readers);
  cells->has_had_reader |= cells->reads != NULL;
  cells->reads = NULL;
  cells->readers = NULL;
  cells->is_compact = true;
}

static void note_reader(Cells *cells, const AccordCheckSite *site) {
  if (!cells->has_had_reader)
    cells->reader = site;
  else if (cells->reader != site &&
           accord_site_place(cells->reader).line != accord_site_place(site).line)
    cells->reader = NULL;
  cells->has_had_reader = true;
}

static void refine(const Region *region, size_t granule) {
  Cells *cells = region->cells;
  size_t factor = cells->granule / granule;
  if (wants_compact(region, granule))
    make_compact(cells);
  cells->writes = spread(cells->writes, cells->count, sizeof *cells->writes, factor);
  cells->reads = spread(cells->reads, cells->count, sizeof *cells->reads, factor);
  cells->readers = spread(cells->readers, cells->count, sizeof *cells->readers, factor);
  cells->count *= factor;
  cells->granule = granule;
}

static Cells *cells_for(const Access *access) {
  Region *region = access->region;
  if (region->cells && region->cells->era != accord_clock.era)
    accord_races_forget(region);
  Cells *cells = region->cells;
  size_t granule = common_divisor(access->offset, access->bytes);
  if (!cells) {
    cells = region->cells = accord_host_allocate(sizeof *cells);
    *cells = (Cells){.granule = granule, .count = region->bytes / granule + 1};
    cells->era = accord_clock.era;
    cells->is_compact = wants_compact(region, granule);
    cells->writes = accord_host_allocate(cells->count * sizeof *cells->writes);
  } else if (granule % cells->granule) {
    refine(region, common_divisor(granule, cells->granule));
    accord_launch_forget_sites(region);
  }
  if (cells->is_compact && !access_writes(access)) {
    note_reader(cells, access->actor.site);
  } else if (!cells->reads && !access_writes(access)) {
    cells->reads = accord_host_allocate(cells->count * sizeof *cells->reads);
    cells->readers = accord_host_allocate(cells->count);
  }
  return cells;
}

static bool is_update(const Access *access, const Rival *rival) {
  return access->flags & ACCORD_CHECK_UPDATES && rival->site &&
         rival->site->flags & ACCORD_CHECK_UPDATES;
}

static void add_help(AccordFinding *finding, const Access *access, const Rival *rival,
                     const AccordCheckLoop *loop) {
  const char *sentinel = accord_access_sentinel(access), *name = accord_access_clause_name(access);
  Phrase where = accord_phrase("%s:%u", loop->file, loop->line);
  bool is_plain = !(access->flags & ACCORD_CHECK_ATOMIC) || !rival->site;
  Phrase line = accord_phrase_place(is_plain ? finding->place : accord_site_place(rival->site));
  if (is_update(access, rival) && !access->actor.site->array)
    accord_finding_help(finding,
                        "add a clause such as `reduction(+:%s)` to the loop at %s, or put "
                        "`%s atomic update` before %s",
                        name, where.text, sentinel, line.text);
  else if (is_update(access, rival))
    accord_finding_help(finding, "put `%s atomic update` before %s", sentinel, line.text);
  else if (!is_plain || rival->time & TIME_ATOMIC)
    accord_finding_help(finding, "make the access at %s atomic too, as with `%s atomic capture`",
                        line.text, sentinel);
  else if (rival->writes && access_writes(access))
    accord_finding_help(finding,
                        "if it is scratch space, add `private(%s)` to the loop at %s; otherwise "
                        "give each iteration its own element",
                        accord_access_operand(access).text, where.text);
  else
    accord_finding_help(finding, "write to a second array, or mark the loop at %s `seq`",
                        where.text);
}

// Gangs race outside any one loop if the accesses are in two loops, or in none.
static bool is_between_loops(const Rival *rival, const AccordCheckLoop *loop) {
  return !rival->level && (accord_clock.depth < 2 || loop != accord_clock.levels[1].loop);
}

static void report(const Access *access, const Rival *rival, bool is_benign) {
  const AccordCheckLoop *loop = rival->level ? accord_clock.levels[rival->level].loop : NULL;
  Phrase iteration = accord_races_iteration_at(rival->level, rival->time, &loop);
  bool is_gangs = !loop || is_between_loops(rival, loop);
  const char *verb = rival->writes ? "writes" : "reads";
  Phrase rest = accord_phrase(", which another %s %s%s",
                              accord_threads_are_running() ? "thread"
                              : is_gangs                   ? "gang"
                                                           : "iteration",
                              verb, is_benign && rival->writes ? " with the same value" : "");
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_RACE, rest.text);
  AccordPlace other = accord_site_place(rival->site);
  Phrase who = is_gangs          ? accord_phrase("another gang")
               : *iteration.text ? accord_phrase("iteration %s", iteration.text)
                                 : accord_phrase("an earlier iteration");
  if (other.file)
    accord_finding_note(&finding, other, "%s %s it here", who.text, verb);
  else
    accord_finding_detail(&finding, "%s %s it too", who.text, verb);
  finding.is_warning = is_benign;
  if (accord_threads_are_running())
    accord_threads_help(&finding, access, !rival->level, rival->time & TIME_ATOMIC);
  else if (is_benign)
    accord_finding_help(&finding, "put `%s atomic write` before this line, or use a reduction",
                        accord_access_sentinel(access));
  else if (is_gangs)
    accord_finding_help(&finding, "give each loop a construct of its own: every gang runs the code "
                                  "outside gang loops, and none waits for the others after one");
  else
    add_help(&finding, access, rival, loop);
  if (is_gangs && !is_benign)
    accord_session_drop_deferred();
  accord_session_report(&finding);
}

static void judge(const Access *access, const Rival *rival) {
  bool is_benign = access->value && !memcmp(access->value, access->address, access->bytes) &&
                   !(access->flags & ACCORD_CHECK_UPDATES);
  // The bit after the kinds' own stands for the warning.
  if (access->region->has_raced ||
      !accord_access_is_news(access, is_benign ? ACCORD_FINDING_KIND_COUNT : ACCORD_FINDING_RACE))
    return;
  access->region->has_raced = !is_benign;
  report(access, rival, is_benign);
}

static void check_cell(const Access *access, const Cells *cells, size_t cell) {
  const Region *region = access->region;
  uint32_t write = cells->writes[cell];
  int level = racing_level(region, write);
  if (write & TIME_READ) {
    if (level >= 0 && access_writes(access))
      judge(access, &(Rival){cells->reader, write, level, false});
  } else if (level >= 0 && !(write & TIME_ATOMIC && access->flags & ACCORD_CHECK_ATOMIC)) {
    const Actor *writer = accord_region_writer_at(region, cell * cells->granule);
    judge(access, &(Rival){writer ? writer->site : NULL, write, level, true});
  } else if (access_writes(access) && cells->reads &&
             (level = racing_level(region, cells->reads[cell])) >= 0) {
    judge(access,
          &(Rival){accord_running.sites[cells->readers[cell]], cells->reads[cell], level, false});
  }
}

static void record(const Access *access, Cells *cells, size_t cell) {
  bool is_atomic = access->flags & ACCORD_CHECK_ATOMIC;
  if (access_writes(access)) {
    if (!is_atomic || racing_level(access->region, cells->writes[cell]) < 0)
      cells->writes[cell] = accord_clock.now | (is_atomic ? TIME_ATOMIC : 0);
  } else if (!is_atomic) {
    record_read(access->region, cell, site_state(access->actor.site)->number);
  }
}

void accord_races_visit(const Access *access) {
  Cells *cells = cells_for(access);
  size_t cell = access->offset / cells->granule;
  for (size_t done = 0; done < access->bytes; done += cells->granule, cell++) {
    check_cell(access, cells, cell);
    record(access, cells, cell);
  }
}

void accord_check_carried(AccordCheckSite *site, uint32_t is_carried) {
  if (!is_carried || !accord_is_in_kernel)
    return;
  Access access = {.actor = {.site = site, .cause.site = accord_running.site},
                   .flags = site->flags};
  if (!accord_access_is_news(&access, ACCORD_FINDING_RACE))
    return;
  AccordFinding finding =
      accord_access_finding(&access, ACCORD_FINDING_RACE, ", whose value an earlier iteration set");
  accord_finding_help(&finding,
                      "each lane has its own `%s`: compute it from the loop index, share it with "
                      "`copy(%s)` and `%s atomic capture`, or mark the loop `seq`",
                      site->name, site->name, accord_access_sentinel(&access));
  accord_session_report(&finding);
}
