// Checks each access of device code, in one of three ways.
//
// `visit` builds an Access, applies every rule, and leaves the site knowing its shadow. The quick
// paths then do for one small value what `visit` would, and give way to it at the first doubt,
// before they have changed a mark or a time. Lastly, a read needs no call at all within its site's
// window: bytes that are all good, and whose reads need no times. Those may need times once the
// launch has written the shadow, so its first write shuts the windows.
#include "abi/check.h"
#include "checker/entries/descriptors.h"
#include "checker/rules/pointers.h"
#include "checker/rules/races.h"
#include "checker/rules/values.h"
#include "checker/rules/waits.h"
#include "checker/state/cells.h"
#include "checker/state/launch.h"
#include "runtime/explanations/fail.h"

#include <string.h>
#include <sys/param.h>

// Data that is only read is judged this many bytes at a time.
enum { CHUNK = 1024 };

static const uint64_t each_byte = 0x0101010101010101;

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t load(const void *address, size_t bytes) {
  uint64_t word = 0;
  memcpy(&word, address, bytes);
  return word;
}

static bool is_clean(Shadow *shadow, size_t offset, size_t bytes) {
  uint8_t states = shadow_states(shadow, offset, bytes);
  shadow->is_consumed |= (states & BAD_ON_HOST) != 0;
  return !(states & BAD_ON_DEVICE) &&
         (!shadow->host || !memcmp(shadow->host + offset, shadow->snapshot + offset, bytes));
}

static bool is_chunk_clean(Shadow *shadow, size_t chunk) {
  uint32_t launch = (uint32_t)accord_running.number << 1;
  size_t offset = chunk * CHUNK, rest = shadow->bytes - offset;
  if (!shadow->chunks)
    shadow->chunks = accord_host_allocate((shadow->bytes / CHUNK + 1) * sizeof *shadow->chunks);
  if ((shadow->chunks[chunk] & ~1U) != launch) {
    shadow->chunks[chunk] = launch | is_clean(shadow, offset, MIN(rest, CHUNK));
    shadow->clean_chunks += shadow->chunks[chunk] & 1;
  }
  return shadow->chunks[chunk] & 1;
}

// Lets the site read around this offset without a call, if all is well there.
static bool open_window(AccordCheckSite *site, Shadow *shadow, size_t offset) {
  const SiteState *state = site_state(site);
  size_t chunk = offset / CHUNK;
  if (offset % CHUNK + site->bytes > CHUNK || !is_chunk_clean(shadow, chunk))
    return false;
  uintptr_t low = state->low, end = low + state->span;
  if (shadow->clean_chunks * CHUNK < shadow->bytes) {
    uintptr_t first = (uintptr_t)shadow->address + chunk * CHUNK;
    low = MAX(first, low);
    end = MIN(first + CHUNK - site->bytes + 1, end);
  }
  site->window = low;
  site->window_bytes = end - low;
  return true;
}

ALWAYS_INLINE bool needs_times(uint32_t flags, const Shadow *shadow) {
  return flags & ACCORD_CHECK_RACES && accord_clock.depth > shadow->depth &&
         (shadow->is_written || flags & ACCORD_CHECK_CONFLICTS);
}

static void begin_writing(Shadow *shadow) {
  shadow->is_written = shadow->has_values = true;
  shadow->is_consumed = false;
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next)
    if (site_state(site)->shadow == shadow)
      site->window_bytes = 0;
  accord_shadow_watch(shadow);
}

static bool knows_shadow(const AccordCheckSite *site, const Access *access) {
  const SiteState *state = site_state(site);
  uintptr_t first = (uintptr_t)access->address - state->low;
  return first < state->span && (site->bytes || access->bytes <= state->span - first);
}

static void check(AccordCheckSite *site, Access *access) {
  Shadow *shadow = access->shadow;
  SiteState *state = site_state(site);
  bool writes = access_writes(access);
  if (writes && !shadow->is_written)
    begin_writing(shadow);
  if (shadow->is_watched_by_queues)
    accord_waits_use_device(accord_running.timeline, access);
  if (needs_times(site->flags, shadow))
    accord_races_visit(access);
  if (!writes || (site->flags & ACCORD_CHECK_ATOMIC && site->flags & ACCORD_CHECK_UPDATES))
    state->found_unset = accord_values_read_on_device(access);
  if (writes) {
    state->writer = accord_shadow_writer(shadow, &access->actor);
    accord_values_write_on_device(access, state->writer);
  }
  state->is_fast = !shadow->is_watched_by_queues && site->bytes &&
                   (!shadow->cells || shadow->cells->era == accord_clock.era);
}

static __attribute__((noinline)) void *visit(AccordCheckSite *site, char *address, char *origin,
                                             char *holder, size_t bytes, const char *value) {
  if (!accord_is_in_kernel)
    return address;
  Access access = {.actor = {.site = site, .cause.site = accord_running.site},
                   .flags = site->flags,
                   .address = address,
                   .bytes = bytes,
                   .origin = origin,
                   .holder = holder,
                   .value = value};
  if (!knows_shadow(site, &access) && !accord_pointers_resolve(site, &access))
    return access.address;
  access.shadow = site_state(site)->shadow;
  if (access.shadow) {
    access.offset = address - access.shadow->address;
    check(site, &access);
  }
  return address;
}

ALWAYS_INLINE bool is_one_cell(const Cells *cells, size_t offset, size_t bytes) {
  return cells && cells->granule == bytes && offset % bytes == 0;
}

ALWAYS_INLINE bool has_good_value(Shadow *shadow, size_t offset, size_t bytes) {
  uint64_t marks = load(shadow->marks + offset, bytes);
  shadow->is_consumed |= (marks & BAD_ON_HOST) != 0;
  return !(marks & each_byte * BAD_ON_DEVICE) &&
         (!shadow->host ||
          load(shadow->host + offset, bytes) == load(shadow->snapshot + offset, bytes));
}

ALWAYS_INLINE bool read_quickly(AccordCheckSite *site, Shadow *shadow, size_t offset,
                                size_t bytes) {
  if (!needs_times(site->flags, shadow))
    return (!shadow->depth && open_window(site, shadow, offset)) ||
           has_good_value(shadow, offset, bytes);
  Cells *cells = shadow->cells;
  size_t cell = offset / bytes;
  if (!is_one_cell(cells, offset, bytes) || !(cells->reads || cells->is_compact) ||
      site->flags & ACCORD_CHECK_ATOMIC || !has_good_value(shadow, offset, bytes) ||
      (!(cells->writes[cell] & TIME_READ) && racing_level(shadow->depth, cells->writes[cell]) >= 0))
    return false;
  record_read(cells, shadow->depth, cell, site_state(site)->number);
  return true;
}

ALWAYS_INLINE bool time_write(uint32_t flags, Shadow *shadow, size_t offset, size_t bytes) {
  Cells *cells = shadow->cells;
  size_t cell = offset / bytes;
  if (!is_one_cell(cells, offset, bytes) ||
      (cells->reads && racing_level(shadow->depth, cells->reads[cell]) >= 0))
    return false;
  uint32_t atomic = flags & ACCORD_CHECK_ATOMIC ? TIME_ATOMIC : 0;
  if (racing_level(shadow->depth, cells->writes[cell]) >= 0)
    return cells->writes[cell] & atomic;
  cells->writes[cell] = accord_clock.now | atomic;
  return true;
}

ALWAYS_INLINE bool write_quickly(AccordCheckSite *site, Shadow *shadow, size_t offset,
                                 size_t bytes) {
  if ((site->flags & ACCORD_CHECK_ATOMIC && !has_good_value(shadow, offset, bytes)) ||
      (site->source && site_state(site->source)->found_unset) ||
      (needs_times(site->flags, shadow) && !time_write(site->flags, shadow, offset, bytes)))
    return false;
  uint64_t marks = each_byte * (site_state(site)->writer | STATE_DEVICE_NEWER);
  memcpy(shadow->marks + offset, &marks, bytes);
  if (shadow->host && load(shadow->host + offset, bytes) != load(shadow->snapshot + offset, bytes))
    memcpy(shadow->snapshot + offset, shadow->host + offset, bytes);
  shadow->has_values = true;
  return true;
}

ALWAYS_INLINE bool check_quickly(AccordCheckSite *site, Shadow *shadow, size_t offset, size_t bytes,
                                 bool writes) {
  if (writes)
    return write_quickly(site, shadow, offset, bytes);
  return read_quickly(site, shadow, offset, bytes);
}

// Each size gets code of its own, in which the loads and divisions are single instructions. The
// tests are nested so that they do not become a table of jumps, which is slower for the common two.
ALWAYS_INLINE bool is_quick(AccordCheckSite *site, const char *address, bool writes) {
  const SiteState *state = site_state(site);
  if ((uintptr_t)address - state->low >= state->span || !state->is_fast)
    return false;
  Shadow *shadow = state->shadow;
  size_t offset = address - shadow->address;
  if (site->bytes == 8)
    return check_quickly(site, shadow, offset, 8, writes);
  if (site->bytes == 4)
    return check_quickly(site, shadow, offset, 4, writes);
  if (site->bytes <= 2) {
    if (site->bytes == 1)
      return check_quickly(site, shadow, offset, 1, writes);
    return check_quickly(site, shadow, offset, 2, writes);
  }
  return !writes && !needs_times(site->flags, shadow) && !shadow->depth &&
         open_window(site, shadow, offset);
}

void *accord_check_read(AccordCheckSite *site, char *address, char *origin, char *holder) {
  if (is_quick(site, address, false))
    return address;
  return visit(site, address, origin, holder, site->bytes, NULL);
}

static __attribute__((noinline)) void *visit_write(AccordCheckSite *site, char *address,
                                                   char *origin, char *holder, uint64_t value) {
  bool has_value = site->bytes <= sizeof value && !(site->flags & ACCORD_CHECK_ATOMIC);
  return visit(site, address, origin, holder, site->bytes, has_value ? (char *)&value : NULL);
}

void *accord_check_write(AccordCheckSite *site, char *address, char *origin, char *holder,
                         uint64_t value) {
  if (is_quick(site, address, true))
    return address;
  return visit_write(site, address, origin, holder, value);
}

void *accord_check_range(AccordCheckSite *site, char *address, char *origin, char *holder,
                         int64_t bytes, const char *source) {
  if (bytes <= 0)
    return address;
  return visit(site, address, origin, holder, bytes, source);
}

static bool check_run(Access *access) {
  AccordCheckSite *site = (AccordCheckSite *)access->actor.site;
  return visit(site, access->address, NULL, NULL, access->bytes, NULL) == access->address;
}

void accord_check_array(AccordCheckSite *site, const void *descriptor) {
  check_elements((Access){.actor.site = site}, descriptor, check_run);
}
