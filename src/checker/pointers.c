// Finds host pointers, accesses out of bounds, and uses of deleted device memory.
#include "checker/pointers.h"

#include "checker/blocks.h"
#include "checker/launch.h"
#include "checker/session.h"
#include "runtime/data.h"
#include "runtime/devices/sim.h"
#include "runtime/fail.h"
#include "runtime/heap.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, NULL_PAGES = 1 << 16, MOST_STRAYS = 1 << 22 };
static const size_t reach = 1UL << 25; // half the gap between sim's allocations

typedef enum Verdict { SOUND, OUTSIDE, DELETED, FOREIGN } Verdict;

bool accord_is_device_address(const void *address) {
  return (uintptr_t)address - accord_sim_start < accord_sim_size;
}

static bool is_readable(const char *address) {
  char byte;
  return accord_host_read(&byte, address, 1);
}

static Region *live_region(const char *address) {
  Region *region = accord_is_in_kernel ? accord_region_overlap(REGION_PRIVATE, address, 1) : NULL;
  return region ? region : accord_region_at(address);
}

static bool holds(const char *start, size_t bytes, const Access *access) {
  size_t offset = access->address - start;
  return offset < bytes && access->bytes <= bytes - offset;
}

// For an address in no live region.
static Verdict judge_stray(Access *access) {
  const char *address = access->address;
  if (access->origin && (access->region = live_region(access->origin)) &&
      (accord_is_device_address(address) || access->region->kind == REGION_PRIVATE ||
       !accord_sim_is_constant(address)))
    return OUTSIDE;
  if (!accord_is_device_address(address)) {
    access->region = NULL;
    bool is_allowed = (!access_writes(access) && accord_sim_is_constant(address)) ||
                      accord_heap_is_managed(address);
    return is_allowed ? SOUND : FOREIGN;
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
  bool is_inside = holds(region->address, region->bytes, access) &&
                   (!accord_shape_extent(access, &start, &bytes) || holds(start, bytes, access));
  return is_inside ? SOUND : OUTSIDE;
}

static const char *pointer_name(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  return site && site->pointer ? site->pointer : accord_access_name(access);
}

static Phrase target_operand(const Access *access) {
  const char *name = pointer_name(access);
  name += strncmp(name, "this->", strlen("this->")) ? 0 : strlen("this->");
  const AccordCheckSite *site = access->actor.site;
  bool is_fortran = !strcmp(accord_access_sentinel(access), "!$acc");
  return accord_phrase("%s%s", name, is_fortran ? "" : site && !site->array ? "[0:1]" : "[0:n]");
}

static void remember_twin(Region *region, size_t offset, size_t bytes, void *found) {
  (void)offset, (void)bytes;
  if (region->mapping)
    *(Region **)found = region;
}

static const Region *mapping_of(const char *host) {
  Region *found = NULL;
  accord_lock_share();
  accord_region_each_twin(host, 1, remember_twin, &found);
  accord_unlock_share();
  return found;
}

static void explain_member(AccordFinding *finding, const Access *access, const Region *parent) {
  char *host_value = NULL;
  if (parent->host)
    memcpy((void *)&host_value, parent->host + (access->holder - parent->address), sizeof(char *));
  const Region *target = mapping_of(host_value);
  const char *name = accord_cause_name(&parent->made), *sentinel = accord_access_sentinel(access);
  bool is_early = target && parent->mapping && target->mapping->serial < parent->mapping->serial;
  bool is_implicit = accord_cause_is_implicit(&parent->made);
  if (target)
    accord_note_cause(finding, &target->made,
                      accord_phrase(is_early ? "%s went to the device here, before `%s` did, so "
                                               "nothing attached it"
                                             : "%s went to the device here, which left the pointer "
                                               "in `%s` as it was",
                                    accord_region_title(target).text, name)
                          .text);
  else
    accord_note_allocation(finding, host_value);
  accord_note_cause(finding, &parent->made,
                    accord_phrase(accord_is_junk(access->holder, sizeof(char *))
                                      ? "`%s` was created here%s, with nothing in its pointers"
                                      : "`%s` was copied here%s, with the host addresses in it",
                                  name, is_implicit ? " implicitly" : "")
                        .text);
  if (!host_value && parent->host)
    accord_finding_help(finding, "allocate `%s` and map it before the construct",
                        pointer_name(access));
  else if (is_early || is_implicit)
    accord_finding_help(finding, "map the object first: %s enter data copyin(%s, %s)", sentinel,
                        accord_cause_text(&parent->made),
                        target ? accord_cause_text(&target->made) : target_operand(access).text);
  else if (target)
    accord_finding_help(finding, "attach it once both are present: %s enter data attach(%s)",
                        sentinel, pointer_name(access));
  else
    accord_finding_help(finding, "map what it points at, after `%s`: %s enter data copyin(%s)",
                        name, sentinel, target_operand(access).text);
}

static void explain_argument(AccordFinding *finding, const Access *access) {
  const Region *twin = mapping_of(access->address);
  const char *sentinel = accord_access_sentinel(access);
  if (twin)
    accord_note_cause(finding, &twin->made,
                      accord_phrase("%s has a device copy, made here, which this address bypasses",
                                    accord_region_title(twin).text)
                          .text);
  else
    accord_note_allocation(finding, access->address);
  const char *name = twin ? accord_cause_name(&twin->made) : pointer_name(access);
  Phrase construct = accord_phrase_place(accord_cause_place(&access->actor.cause));
  if (!access->actor.site)
    accord_finding_help(finding, "%spass its device address: %s host_data use_device(%s)",
                        twin ? "" : "map the data, and ", sentinel, name);
  else if (accord_site_is_cuda(access->actor.cause.site))
    accord_finding_help(finding,
                        "pass `device` data at %s, or give a scalar dummy the `value` attribute",
                        construct.text);
  else if (twin)
    accord_finding_help(finding, "give the construct at %s `present(%s)`, and no `deviceptr`",
                        construct.text, target_operand(access).text);
  else
    accord_finding_help(finding, "give the construct at %s a clause such as `%s(%s)`",
                        construct.text, access_writes(access) ? "copy" : "copyin",
                        target_operand(access).text);
}

static void explain_unmanaged(AccordFinding *finding, const Access *access) {
  accord_note_allocation(finding, access->address);
  accord_finding_help(
      finding,
      "allocate what `%s` points at: only the heap is managed, not the stack or static data",
      pointer_name(access));
}

static AccordFinding describe_foreign(Access *access) {
  const char *pointer = access->origin ? access->origin : access->address;
  const Region *parent = access->holder ? accord_region_at(access->holder) : NULL;
  const char *way = (uintptr_t)pointer < NULL_PAGES ? " through a null pointer"
                    : parent && accord_is_junk(access->holder, sizeof pointer)
                        ? " through a pointer that was never attached"
                        : " through a host address";
  Access plain = *access;
  AccordCheckSite site = access->actor.site ? *access->actor.site : (AccordCheckSite){0};
  if (access->actor.site) {
    site.array = NULL;
    site.member = NULL;
    site.name = pointer_name(access);
    plain.actor.site = &site;
  } else {
    plain.region = (Region *)mapping_of(access->address);
  }
  AccordFinding finding = accord_access_finding(&plain, ACCORD_FINDING_HOST_POINTER, way);
  if (access->actor.site && !strstr(site.name, accord_access_name(access)))
    accord_finding_detail(&finding, "the access is to `%s`", accord_access_name(access));
  if (parent && parent->mapping)
    explain_member(&finding, access, parent);
  else if (accord_heap_is_managed(access->holder))
    explain_unmanaged(&finding, access);
  else
    explain_argument(&finding, access);
  return finding;
}

static AccordFinding describe_deleted(const Access *access) {
  const Region *region = access->region;
  const Region *parent = access->holder ? accord_region_at(access->holder) : NULL;
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_USE_AFTER_FREE,
                                                " after its device copy was deleted");
  accord_note_history(&finding, region);
  if (parent)
    accord_note_cause(
        &finding, &parent->attached,
        accord_phrase("a pointer in %s was last attached here", accord_region_title(parent).text)
            .text);
  accord_note_cause(&finding, &region->ended, "its device copy was deleted here");
  accord_finding_help(&finding,
                      "keep %s on the device until after this use, or map it again and %s",
                      accord_region_title(region).text,
                      parent ? "attach the pointer" : "take its new device address");
  return finding;
}

// Whether the access is to a part of the host's object that was left out of the mapping.
static bool is_in_host_object(const Access *access) {
  const Region *region = access->region;
  Block block;
  const char *start;
  size_t bytes;
  if (accord_shape_extent(access, &start, &bytes))
    return holds(start, bytes, access);
  return region && region->host && accord_blocks_find(region->host, &block) &&
         (size_t)(region->host + (access->address - region->address) - block.start) < block.bytes;
}

static void add_distance(AccordFinding *finding, const Access *access) {
  const Region *region = access->region;
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  ptrdiff_t offset = access->address - region->address;
  if (holds(region->address, region->bytes, access))
    return;
  if (array && array->rank == 1 && array->element_bytes > 0 && region->kind != REGION_PRIVATE)
    accord_finding_detail(finding, "the device has %zu elements, and this is at offset %td in them",
                          region->bytes / array->element_bytes, offset / array->element_bytes);
  else
    accord_finding_detail(finding, "the device has %s, and this is %s at offset %td",
                          accord_text_size(region->bytes).text,
                          accord_text_size(access->bytes).text, offset);
}

static AccordFinding describe_outside(const Access *access) {
  const Region *region = access->region;
  Phrase bounds = accord_shape_bounds(access);
  bool is_unmapped = region && is_in_host_object(access);
  Phrase rest = is_unmapped    ? accord_phrase(", outside the part that is on the device")
                : *bounds.text ? accord_phrase(", outside `%s`", bounds.text)
                : region       ? accord_phrase(", outside %s", accord_region_title(region).text)
                               : accord_phrase(", outside all of its data");
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_OUT_OF_BOUNDS, rest.text);
  if (region) {
    add_distance(&finding, access);
    accord_note_history(&finding, region);
  }
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  if (is_unmapped)
    accord_finding_help(&finding, "widen %s at %s to cover every element that is used",
                        accord_region_title(region).text,
                        accord_phrase_place(accord_cause_place(&region->made)).text);
  else if (array && array->flags & ACCORD_ARRAY_DESCRIBED && array->dimensions[0].lower == 1 &&
           access->address < access->origin)
    accord_finding_help(&finding,
                        "an assumed-shape array starts at 1, whatever the caller's bounds: declare "
                        "the lower bound, as in `%s(0:)`",
                        accord_access_name(access));
  else
    accord_finding_help(&finding, "check the subscripts and loop bounds against the size of `%s`",
                        accord_access_name(access));
  return finding;
}

static void report(Access *access, Verdict verdict) {
  AccordFindingKind kind = verdict == FOREIGN   ? ACCORD_FINDING_HOST_POINTER
                           : verdict == DELETED ? ACCORD_FINDING_USE_AFTER_FREE
                                                : ACCORD_FINDING_OUT_OF_BOUNDS;
  if (!accord_access_is_news(access, kind))
    return;
  // A subscript that was itself a bad value is the first thing to mend.
  if (verdict == OUTSIDE)
    accord_session_report_deferred();
  AccordFinding finding = verdict == FOREIGN   ? describe_foreign(access)
                          : verdict == DELETED ? describe_deleted(access)
                                               : describe_outside(access);
  accord_session_report(&finding);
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
  if (verdict == FOREIGN && !is_readable(access->address))
    accord_session_stop();
  if (verdict == OUTSIDE || verdict == DELETED)
    divert(access);
  else if (access->region)
    remember(site, access);
  else
    remember_unfollowed(site, access);
  return verdict == SOUND;
}
