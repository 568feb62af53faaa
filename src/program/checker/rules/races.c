// Compares each access with the times in its cells, and reports those that race.
#include "checker/rules/races.h"

#include "checker/output/session.h"
#include "checker/state/cells.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"

#include <string.h>

// The earlier of two accesses.
typedef struct Rival {
  const AccordCheckSite *site; // null if it is not known
  uint32_t time;
  int level;
  bool writes;
} Rival;

// ---- Reporting ----

typedef struct Race {
  Incident incident;
  Rival rival;
  Position rival_position;
  const AccordCheckLoop *loop; // whose iterations race; null if gangs do, outside any one loop
  bool is_benign;              // the access stores the value that is there
} Race;

// Gangs race outside any one loop if the accesses are in two loops, or in none.
static const AccordCheckLoop *racing_loop(const Rival *rival, const Position *position) {
  const AccordCheckLoop *loop = NULL;
  if (position->count)
    loop = position->loops[position->count - 1].loop;
  else if (rival->level)
    loop = accord_clock.levels[rival->level].loop;
  if (!rival->level && (accord_clock.depth < 2 || loop != accord_clock.levels[1].loop))
    return NULL;
  return loop;
}

static const char *rival_noun(const Race *race) {
  if (launch_has_threads())
    return "thread";
  return race->loop ? "iteration" : "gang";
}

static AccordPhrase rival_name(const Race *race) {
  AccordPhrase iteration = accord_phrase_position(&race->rival_position);
  if (!race->loop)
    return accord_phrase("another gang");
  if (*iteration.text)
    return accord_phrase("iteration %s", iteration.text);
  return accord_phrase("an earlier iteration");
}

static void note_rival(AccordFinding *finding, const Race *race) {
  const char *verb = accord_verb(race->rival.writes);
  AccordPlace place = accord_source_place(race->rival.site);
  if (place.file)
    accord_finding_note(finding, place, "%s %s it here", rival_name(race).text, verb);
  else
    accord_finding_detail(finding, "%s %s it too", rival_name(race).text, verb);
}

static const char *cure_for_threads(const Race *race) {
  uint32_t flags = race->incident.access.flags;
  if (race->rival.time & TIME_ATOMIC || flags & ACCORD_CHECK_ATOMIC)
    return "use only atomic functions on it; each stores the new value itself, and returns the old";
  if (flags & ACCORD_CHECK_UPDATES)
    return "give each thread its own element, or use an atomic function such as `atomicAdd`";
  if (!race->rival.level)
    return "blocks cannot wait for each other: give each its own elements, or use two kernels";
  return "put `call syncthreads()` between the two, or give each thread its own element";
}

static bool are_both_updates(const Race *race) {
  return race->incident.access.flags & ACCORD_CHECK_UPDATES && race->rival.site &&
         race->rival.site->flags & ACCORD_CHECK_UPDATES;
}

static void help_loop(AccordFinding *finding, const Race *race) {
  const Incident *incident = &race->incident;
  const Access *access = &incident->access;
  const char *sentinel = accord_incident_sentinel(incident);
  AccordPhrase loop = accord_phrase("%s:%u", race->loop->file, race->loop->line);
  bool is_rival_at_fault = access->flags & ACCORD_CHECK_ATOMIC && race->rival.site;
  AccordPhrase line = accord_phrase_place(finding->place);
  if (is_rival_at_fault)
    line = accord_phrase_place(accord_source_place(race->rival.site));
  if (are_both_updates(race) && !access_array(access))
    accord_finding_help(finding,
                        "add a clause such as `reduction(+:%s)` to the loop at %s, or put "
                        "`%s atomic update` before %s",
                        accord_incident_clause_name(incident), loop.text, sentinel, line.text);
  else if (are_both_updates(race))
    accord_finding_help(finding, "put `%s atomic update` before %s", sentinel, line.text);
  else if (is_rival_at_fault || race->rival.time & TIME_ATOMIC)
    accord_finding_help(finding, "make the access at %s atomic too, as with `%s atomic capture`",
                        line.text, sentinel);
  else if (race->rival.writes && access_writes(access))
    accord_finding_help(finding,
                        "if it is scratch space, add `private(%s)` to the loop at %s; otherwise "
                        "give each iteration its own element",
                        accord_incident_operand(incident).text, loop.text);
  else
    accord_finding_help(finding, "write to a second array, or mark the loop at %s `seq`",
                        loop.text);
}

static void add_help(AccordFinding *finding, const Race *race) {
  if (launch_has_threads())
    accord_finding_help(finding, "%s", cure_for_threads(race));
  else if (race->is_benign)
    accord_finding_help(finding, "put `%s atomic write` before this line, or use a reduction",
                        accord_incident_sentinel(&race->incident));
  else if (!race->loop)
    accord_finding_help(finding, "give each loop a construct of its own: every gang runs the code "
                                 "outside gang loops, and none waits for the others after one");
  else
    help_loop(finding, race);
}

static __attribute__((noinline)) void report(const Access *access, const Rival *rival,
                                             bool is_benign) {
  Race race = {.incident = accord_incident_of(access),
               .rival = *rival,
               .rival_position = accord_clock_position_at(rival->level, rival->time),
               .is_benign = is_benign};
  race.loop = racing_loop(rival, &race.rival_position);
  AccordPhrase rest =
      accord_phrase(", which another %s %s%s", rival_noun(&race), accord_verb(rival->writes),
                    is_benign && rival->writes ? " with the same value" : "");
  AccordFinding finding = accord_incident_finding(&race.incident, ACCORD_FINDING_RACE, rest.text);
  finding.is_warning = is_benign;
  note_rival(&finding, &race);
  add_help(&finding, &race);
  // One gang has run ahead into a later loop, so the bad values that it met there are this fault's.
  if (!race.loop && !is_benign)
    accord_session_drop_deferred();
  accord_session_report(&finding);
}

void accord_races_report_carried(const AccordCheckSite *site) {
  Access access = launch_access(site);
  if (!accord_access_is_news(&access, ACCORD_FINDING_RACE))
    return;
  Incident incident = accord_incident_of(&access);
  AccordFinding finding = accord_incident_finding(&incident, ACCORD_FINDING_RACE,
                                                  ", whose value an earlier iteration set");
  accord_finding_help(&finding,
                      "each lane has its own `%s`: compute it from the loop index, share it with "
                      "`copy(%s)` and `%s atomic capture`, or mark the loop `seq`",
                      site->name, site->name, accord_incident_sentinel(&incident));
  accord_session_report(&finding);
}

// ---- Judging ----

static size_t common_divisor(size_t first, size_t second) {
  return second ? common_divisor(second, first % second) : first;
}

static void note_reader(Cells *cells, const AccordCheckSite *site) {
  if (!cells->has_had_reader)
    cells->reader = site;
  else if (cells->reader != site &&
           accord_source_place(cells->reader).line != accord_source_place(site).line)
    cells->reader = NULL;
  cells->has_had_reader = true;
}

static Cells *cells_for(const Access *access) {
  Shadow *shadow = access->shadow;
  Cells *cells = shadow->cells;
  size_t granule = common_divisor(access->offset, access->bytes);
  if (!cells || cells->era != accord_clock.era) {
    accord_cells_free(cells);
    cells = shadow->cells = accord_cells_make(shadow->bytes, granule);
  } else if (granule % cells->granule) {
    accord_cells_refine(cells, shadow->bytes, common_divisor(granule, cells->granule));
    accord_launch_forget_sites(shadow);
  }
  if (cells->is_compact && !access_writes(access))
    note_reader(cells, access->actor.site);
  else if (!cells->reads && !access_writes(access))
    accord_cells_add_reads(cells);
  return cells;
}

static void judge(const Access *access, const Rival *rival) {
  bool is_benign = access->value && !memcmp(access->value, access->address, access->bytes) &&
                   !(access->flags & ACCORD_CHECK_UPDATES);
  // The bit after the kinds' own stands for the warning.
  if (access->shadow->has_raced ||
      !accord_access_is_news(access, is_benign ? ACCORD_FINDING_KIND_COUNT : ACCORD_FINDING_RACE))
    return;
  access->shadow->has_raced = !is_benign;
  report(access, rival, is_benign);
}

static void check_cell(const Access *access, const Cells *cells, size_t cell) {
  const Shadow *shadow = access->shadow;
  uint32_t write = cells->writes[cell];
  int level = racing_level(shadow->depth, write);
  if (write & TIME_READ) {
    if (level >= 0 && access_writes(access))
      judge(access, &(Rival){cells->reader, write, level, false});
  } else if (level >= 0 && !(write & TIME_ATOMIC && access->flags & ACCORD_CHECK_ATOMIC)) {
    const Actor *writer = accord_shadow_writer_at(shadow, cell * cells->granule);
    judge(access, &(Rival){writer ? writer->site : NULL, write, level, true});
  } else if (access_writes(access) && cells->reads &&
             (level = racing_level(shadow->depth, cells->reads[cell])) >= 0) {
    judge(access,
          &(Rival){accord_running.sites[cells->readers[cell]], cells->reads[cell], level, false});
  }
}

// Atomic writes may race with each other, so the earlier stays, as a read does.
static void record(const Access *access, Cells *cells, size_t cell) {
  uint32_t depth = access->shadow->depth;
  if (access->flags & ACCORD_CHECK_ATOMIC) {
    if (access_writes(access) && racing_level(depth, cells->writes[cell]) < 0)
      cells->writes[cell] = accord_clock.now | TIME_ATOMIC;
  } else if (access_writes(access)) {
    cells->writes[cell] = accord_clock.now;
  } else {
    record_read(cells, depth, cell, site_state(access->actor.site)->number);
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
