// Finds host pointers, accesses out of bounds, and uses of deleted device memory.
#include "checker/pointers.h"

#include "checker/launch.h"
#include "checker/session.h"
#include "checker/strays.h"
#include "runtime/data/data.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"
#include "runtime/registry.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, MOST_STRAYS = 1 << 22 };
static const size_t reach = 1UL << 25; // half the gap between sim's allocations

typedef enum Verdict { SOUND, OUTSIDE, DELETED, FREED, FOREIGN, UNDECLARED } Verdict;

static bool is_readable(const char *address) {
  char byte;
  return accord_host_read(&byte, address, 1);
}

static Region *live_region(const char *address) {
  Region *region = accord_is_in_kernel ? accord_region_overlap(REGION_PRIVATE, address, 1) : NULL;
  region = region ? region : accord_region_at(address);
  return region ? region : accord_managed_region(address);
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

// For an address in no live region.
static Verdict judge_stray(Access *access) {
  const char *address = access->address;
  if (access->origin && (access->region = live_region(access->origin)) &&
      (accord_sim_holds(address) || access->region->kind == REGION_PRIVATE ||
       !accord_sim_is_constant(address)))
    return OUTSIDE;
  if (!accord_sim_holds(address)) {
    access->region = NULL;
    if (accord_heap_is_managed(address))
      return accord_managed_find_freed(address, &(Freed){0}) ? FREED : OUTSIDE;
    if (!access_writes(access) && accord_sim_is_constant(address))
      return SOUND;
    return missing_global(access) ? UNDECLARED : FOREIGN;
  }
  if (accord_sim_is_private(address))
    return SOUND;
  access->region = accord_region_near(address, PAGE);
  if (!access->region && is_readable(address))
    return SOUND;
  access->region = accord_region_near(address, reach);
  return access->region && access->region->kind == REGION_DELETED ? DELETED : OUTSIDE;
}

static Verdict judge(Access *access) {
  Region *region = access->region = live_region(access->address);
  if (!region)
    return judge_stray(access);
  access->offset = access->address - region->address;
  const char *start;
  size_t bytes;
  bool is_inside =
      access_is_within(access, region->address, region->bytes) &&
      (!accord_shape_extent(access, &start, &bytes) || access_is_within(access, start, bytes));
  return is_inside ? SOUND : OUTSIDE;
}

static AccordFinding describe(const Access *access, Verdict verdict) {
  Freed freed = {0};
  switch (verdict) {
  case FOREIGN:
    return accord_describe_foreign(access);
  case UNDECLARED:
    return accord_describe_undeclared(access, missing_global(access));
  case DELETED:
    return accord_describe_deleted(access);
  case FREED:
    accord_managed_find_freed(access->address, &freed);
    return accord_describe_freed(access, &freed);
  default:
    return accord_describe_outside(access);
  }
}

static void report(Access *access, Verdict verdict) {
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
  // A pointer that leads nowhere is the greater fault, and the access's own check reports it.
  Verdict verdict = judge(access);
  if (verdict == SOUND || verdict == OUTSIDE)
    report(access, OUTSIDE);
}

void accord_pointers_report(Access *access, AccordFindingKind kind) {
  report(access, kind == ACCORD_FINDING_HOST_POINTER     ? FOREIGN
                 : kind == ACCORD_FINDING_USE_AFTER_FREE ? DELETED
                                                         : OUTSIDE);
}

bool accord_pointers_locate(Access *access) {
  Verdict verdict = judge(access);
  if (verdict != SOUND)
    report(access, verdict);
  return verdict == SOUND;
}

static void remember(AccordCheckSite *site, const Access *access) {
  Region *region = access->region;
  const char *start = region->address, *end = start + region->bytes, *own;
  size_t bytes;
  if (accord_shape_extent(access, &own, &bytes)) {
    start = own > start ? own : start;
    end = own + bytes < end ? own + bytes : end;
  }
  accord_launch_touch(region);
  accord_launch_remember(site, region, start, end - start);
}

// The stack holds private regions too, so none of it is taken on trust beyond this access.
static void remember_unfollowed(AccordCheckSite *site, const Access *access) {
  bool is_stack = accord_sim_is_private(access->address);
  const char *page = access->address - (uintptr_t)access->address % PAGE;
  accord_launch_remember(site, NULL, is_stack ? access->address : page, is_stack ? 0 : PAGE);
  site->window = site_state(site)->low;
  site->window_bytes = site_state(site)->span;
}

// A stray access goes to memory of its own, where it reads zeroes.
static void divert(Access *access) {
  static _Alignas(64) char nowhere[PAGE];
  static size_t strays;
  if (access->bytes > sizeof nowhere || ++strays > MOST_STRAYS)
    accord_session_stop();
  access->address = memset(nowhere, 0, access->bytes);
}

bool accord_pointers_resolve(AccordCheckSite *site, Access *access) {
  Verdict verdict = judge(access);
  if (verdict != SOUND)
    report(access, verdict);
  if (verdict >= FOREIGN && !is_readable(access->address))
    accord_session_stop();
  if (verdict != SOUND && verdict < FOREIGN)
    divert(access);
  else if (access->region)
    remember(site, access);
  else
    remember_unfollowed(site, access);
  return verdict == SOUND;
}
