// Finds host pointers, accesses out of bounds, and uses of deleted device memory.
#include "checker/rules/pointers.h"

#include "abi/machine.h"
#include "checker/output/session.h"
#include "checker/state/lock.h"
#include "checker/state/managed.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"
#include "checker/words/strays.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"
#include "runtime/registry.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_STRAYS = 1 << 22 };
static const size_t reach = 1UL << 25; // half the gap between sim's allocations

typedef enum Verdict { SOUND, OUTSIDE, DELETED, FREED, FOREIGN, UNDECLARED } Verdict;

// ---- Judging ----

static Shadow *live_shadow(const char *address) {
  Shadow *shadow;
  if (accord_is_in_kernel && (shadow = accord_shadow_overlap(SHADOW_PRIVATE, address, 1)))
    return shadow;
  if ((shadow = accord_shadow_at(address)))
    return shadow;
  return accord_managed_shadow(address);
}

typedef struct Search {
  void *const *slot;
  const AccordGlobal *global;
} Search;

static void search_table(AccordModule *module, void *context) {
  Search *search = context;
  for (uint32_t i = 0; module->table && i < module->global_count; i++)
    if (search->slot == &module->table[1 + i] && !*search->slot)
      search->global = &module->globals[i];
}

// A routine finds null in its module's table for a global that has no device copy.
static const AccordGlobal *missing_global(const Access *access) {
  Search search = {.slot = (void *const *)access->holder};
  if (access->holder)
    accord_registry_each_module(search_table, &search);
  return search.global;
}

static Verdict judge_host_address(Access *access) {
  access->shadow = NULL;
  if (accord_heap_is_managed(access->address))
    return accord_managed_find_freed(access->address, &(Freed){0}) ? FREED : OUTSIDE;
  if (!access_writes(access) && accord_sim_is_constant(access->address))
    return SOUND;
  return missing_global(access) ? UNDECLARED : FOREIGN;
}

// Memory of sim's that is mapped and near no shadow is some that the checker does not follow.
static Verdict judge_device_address(Access *access) {
  if (accord_sim_is_private(access->address))
    return SOUND;
  access->shadow = accord_shadow_near(access->address, ACCORD_PAGE_BYTES);
  if (!access->shadow && accord_host_is_readable(access->address))
    return SOUND;
  access->shadow = accord_shadow_near(access->address, reach);
  return access->shadow && access->shadow->kind == SHADOW_DELETED ? DELETED : OUTSIDE;
}

// For an address in no live shadow. If its origin is in one, it has strayed from there.
static Verdict judge_stray(Access *access) {
  bool is_devices = accord_sim_holds(access->address);
  if (access->origin && (access->shadow = live_shadow(access->origin)) &&
      (is_devices || access->shadow->kind == SHADOW_PRIVATE ||
       !accord_sim_is_constant(access->address)))
    return OUTSIDE;
  if (is_devices)
    return judge_device_address(access);
  return judge_host_address(access);
}

static Verdict judge(Access *access) {
  Shadow *shadow = access->shadow = live_shadow(access->address);
  if (!shadow)
    return judge_stray(access);
  access->offset = access->address - shadow->address;
  size_t bytes;
  if (!access_is_within(access, shadow->address, shadow->bytes) ||
      (accord_shape_extent(access, &bytes) && !access_is_within(access, access->origin, bytes)))
    return OUTSIDE;
  return SOUND;
}

// ---- Reporting ----

static void find_target(Provenance *provenance, const char *host) {
  accord_lock_share();
  provenance->target = accord_shadow_history(accord_shadow_mapped_from(host, 1));
  accord_unlock_share();
  provenance->object = accord_blocks_describe(host);
}

static Provenance provenance_of(const Access *access) {
  const Shadow *parent = access->holder ? accord_shadow_at(access->holder) : NULL;
  Provenance provenance = {.has_parent = parent,
                           .parent = accord_shadow_history(parent),
                           .is_unset = parent && accord_is_junk(access->holder, sizeof(char *))};
  if (!parent || !parent->mapping) {
    find_target(&provenance, access->address);
  } else if (parent->host) {
    char *on_host;
    if (accord_host_read((void *)&on_host, parent->host + (access->holder - parent->address),
                         sizeof on_host)) {
      provenance.is_null_on_host = !on_host;
      find_target(&provenance, on_host);
    }
  }
  return provenance;
}

static AccordFinding describe_undeclared(const Incident *incident) {
  const AccordGlobal *global = missing_global(&incident->access);
  assert(global);
  AccordFinding finding = accord_incident_finding(incident, ACCORD_FINDING_UNDECLARED_GLOBAL,
                                                  ", a global that has no copy on the device");
  accord_help_declare(&finding, global, accord_incident_is_fortran(incident));
  return finding;
}

static AccordFinding describe_freed(const Incident *incident) {
  Freed freed = {0};
  accord_managed_find_freed(incident->access.address, &freed);
  AccordFinding finding = accord_incident_finding(incident, ACCORD_FINDING_USE_AFTER_FREE,
                                                  " after the host has freed it");
  accord_note_place(&finding, accord_source_place(freed.block.site),
                    "its managed memory was allocated here");
  accord_note_place(&finding, accord_source_place(freed.site), "it was freed here");
  accord_finding_help(&finding, "free `%s` only after this use, or point it at its new memory",
                      accord_incident_name(incident));
  return finding;
}

static AccordFinding describe(const Access *access, Verdict verdict) {
  assert(verdict != SOUND);
  Incident incident = accord_incident_of(access);
  if (verdict == OUTSIDE)
    return accord_describe_outside(&incident);
  if (verdict == FREED)
    return describe_freed(&incident);
  if (verdict == UNDECLARED)
    return describe_undeclared(&incident);
  Provenance provenance = provenance_of(access);
  if (verdict == DELETED)
    return accord_describe_deleted(&incident, &provenance);
  return accord_describe_foreign(&incident, &provenance);
}

static void report(const Access *access, Verdict verdict) {
  static const AccordFindingKind kinds[] = {[OUTSIDE] = ACCORD_FINDING_OUT_OF_BOUNDS,
                                            [DELETED] = ACCORD_FINDING_USE_AFTER_FREE,
                                            [FREED] = ACCORD_FINDING_USE_AFTER_FREE,
                                            [FOREIGN] = ACCORD_FINDING_HOST_POINTER,
                                            [UNDECLARED] = ACCORD_FINDING_UNDECLARED_GLOBAL};
  if (!accord_access_is_news(access, kinds[verdict]))
    return;
  // A subscript that was itself a bad value is the first thing to mend.
  if (verdict == OUTSIDE)
    accord_session_report_deferred();
  AccordFinding finding = describe(access, verdict);
  accord_session_report(&finding);
}

void accord_pointers_report_subscript(Access *access) {
  assert(access->stray);
  // A pointer that leads nowhere is the greater fault, and the access's own check reports it.
  Verdict verdict = judge(access);
  if (verdict == SOUND || verdict == OUTSIDE)
    report(access, OUTSIDE);
}

bool accord_pointers_locate(Access *access) {
  Verdict verdict = judge(access);
  if (verdict != SOUND)
    report(access, verdict);
  return verdict == SOUND;
}

// ---- Going on ----

static void remember(AccordCheckSite *site, const Access *access) {
  Shadow *shadow = access->shadow;
  const char *start = shadow->address, *end = start + shadow->bytes;
  size_t bytes;
  if (accord_shape_extent(access, &bytes)) {
    start = MAX(start, access->origin);
    end = MIN(end, access->origin + bytes);
  }
  accord_launch_touch(shadow);
  accord_launch_remember(site, shadow, start, end - start);
}

// The stack holds private shadows too, so none of it is taken on trust beyond this access.
static void remember_unfollowed(AccordCheckSite *site, const Access *access) {
  const char *page = access->address - (uintptr_t)access->address % ACCORD_PAGE_BYTES;
  if (accord_sim_is_private(access->address))
    accord_launch_remember(site, NULL, access->address, 0);
  else
    accord_launch_remember(site, NULL, page, ACCORD_PAGE_BYTES);
  site->window = site_state(site)->low;
  site->window_bytes = site_state(site)->span;
}

// A stray access goes to memory of its own, where it reads zeroes.
static void divert(Access *access) {
  static _Alignas(ACCORD_CACHE_LINE_BYTES) char nowhere[ACCORD_PAGE_BYTES];
  static size_t strays;
  if (access->bytes > sizeof nowhere || ++strays > MOST_STRAYS)
    accord_session_stop();
  access->address = memset(nowhere, 0, access->bytes);
}

// A host address is left as it is, since the host's memory most likely has what was meant.
bool accord_pointers_resolve(AccordCheckSite *site, Access *access) {
  Verdict verdict = judge(access);
  bool is_hosts = verdict == FOREIGN || verdict == UNDECLARED;
  if (verdict != SOUND)
    report(access, verdict);
  if (is_hosts && !accord_host_is_readable(access->address))
    accord_session_stop();
  if (verdict != SOUND && !is_hosts)
    divert(access);
  else if (access->shadow)
    remember(site, access);
  else
    remember_unfollowed(site, access);
  return verdict == SOUND;
}
