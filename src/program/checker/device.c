// Checks each access of device code. The common cases are met here without building an Access.
#include "checker/host.h"
#include "checker/launch.h"
#include "checker/pointers.h"
#include "checker/races.h"
#include "checker/values.h"
#include "runtime/explanations/fail.h"

#include <string.h>

// Data that is only read is judged this many bytes at a time.
enum { CHUNK = 1024 };

static const uint64_t each_byte = 0x0101010101010101;

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t load(const void *address, size_t bytes) {
  uint64_t word = 0;
  memcpy(&word, address, bytes);
  return word;
}

static bool is_clean(Region *region, size_t offset, size_t bytes) {
  uint8_t states = 0;
  for (size_t i = 0; i < bytes; i++)
    states |= region->marks[offset + i];
  region->is_consumed |= (states & BAD_ON_HOST) != 0;
  return !(states & BAD_ON_DEVICE) &&
         (!region->host || !memcmp(region->host + offset, region->snapshot + offset, bytes));
}

static bool is_chunk_clean(Region *region, size_t chunk) {
  uint32_t launch = (uint32_t)accord_running.number << 1;
  size_t offset = chunk * CHUNK, rest = region->bytes - offset;
  if (!region->chunks)
    region->chunks = accord_host_allocate((region->bytes / CHUNK + 1) * sizeof *region->chunks);
  if ((region->chunks[chunk] & ~1U) != launch) {
    region->chunks[chunk] = launch | is_clean(region, offset, rest < CHUNK ? rest : CHUNK);
    region->clean_chunks += region->chunks[chunk] & 1;
  }
  return region->chunks[chunk] & 1;
}

// Lets the site read around this offset without a call, if all is well there.
static bool open_window(AccordCheckSite *site, Region *region, size_t offset) {
  const SiteState *state = site_state(site);
  size_t chunk = offset / CHUNK;
  if (offset % CHUNK + site->bytes > CHUNK || !is_chunk_clean(region, chunk))
    return false;
  uintptr_t low = state->low, end = low + state->span;
  if (region->clean_chunks * CHUNK < region->bytes) {
    uintptr_t first = (uintptr_t)region->address + chunk * CHUNK;
    low = first > low ? first : low;
    end = first + CHUNK - site->bytes + 1 < end ? first + CHUNK - site->bytes + 1 : end;
  }
  site->window = low;
  site->window_bytes = end - low;
  return true;
}

ALWAYS_INLINE bool needs_times(uint32_t flags, const Region *region) {
  return flags & ACCORD_CHECK_RACES && accord_clock.depth > region->depth &&
         (region->is_written || flags & ACCORD_CHECK_CONFLICTS);
}

static void begin_writing(Region *region) {
  region->is_written = region->has_values = true;
  region->is_consumed = false;
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next)
    if (site_state(site)->region == region)
      site->window_bytes = 0;
  accord_values_watch(region);
}

static bool knows_region(const AccordCheckSite *site, const Access *access) {
  const SiteState *state = site_state(site);
  uintptr_t first = (uintptr_t)access->address - state->low;
  return first < state->span && (site->bytes || access->bytes <= state->span - first);
}

static void check(AccordCheckSite *site, Access *access) {
  Region *region = access->region;
  SiteState *state = site_state(site);
  bool writes = access_writes(access);
  if (writes && !region->is_written)
    begin_writing(region);
  if (region->is_watched_by_queues)
    accord_queues_use_device(accord_running.timeline, access);
  if (needs_times(site->flags, region))
    accord_races_visit(access);
  if (!writes || (site->flags & ACCORD_CHECK_ATOMIC && site->flags & ACCORD_CHECK_UPDATES))
    state->found_unset = accord_values_read_on_device(access);
  if (writes) {
    state->writer = accord_region_writer(region, &access->actor);
    accord_values_write_on_device(access, state->writer);
  }
  state->is_fast = !region->is_watched_by_queues && site->bytes &&
                   (!region->cells || region->cells->era == accord_clock.era);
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
  if (!knows_region(site, &access) && !accord_pointers_resolve(site, &access))
    return access.address;
  access.region = site_state(site)->region;
  if (access.region) {
    access.offset = address - access.region->address;
    check(site, &access);
  }
  return address;
}

// The cell of an access that is one granule long, or SIZE_MAX.
ALWAYS_INLINE size_t sole_cell(const Cells *cells, size_t offset, size_t bytes) {
  return cells && cells->granule == bytes && offset % bytes == 0 ? offset / bytes : SIZE_MAX;
}

ALWAYS_INLINE bool has_good_value(Region *region, size_t offset, size_t bytes) {
  uint64_t marks = load(region->marks + offset, bytes);
  region->is_consumed |= (marks & BAD_ON_HOST) != 0;
  return !(marks & each_byte * BAD_ON_DEVICE) &&
         (!region->host ||
          load(region->host + offset, bytes) == load(region->snapshot + offset, bytes));
}

ALWAYS_INLINE bool read_quickly(AccordCheckSite *site, Region *region, size_t offset,
                                size_t bytes) {
  if (!needs_times(site->flags, region))
    return (!region->depth && open_window(site, region, offset)) ||
           has_good_value(region, offset, bytes);
  Cells *cells = region->cells;
  size_t cell = sole_cell(cells, offset, bytes);
  if (cell == SIZE_MAX || !(cells->reads || cells->is_compact) ||
      site->flags & ACCORD_CHECK_ATOMIC || !has_good_value(region, offset, bytes) ||
      (!(cells->writes[cell] & TIME_READ) && racing_level(region, cells->writes[cell]) >= 0))
    return false;
  record_read(region, cell, site_state(site)->number);
  return true;
}

ALWAYS_INLINE bool time_write(uint32_t flags, Region *region, size_t offset, size_t bytes) {
  Cells *cells = region->cells;
  size_t cell = sole_cell(cells, offset, bytes);
  if (cell == SIZE_MAX || (cells->reads && racing_level(region, cells->reads[cell]) >= 0))
    return false;
  uint32_t atomic = flags & ACCORD_CHECK_ATOMIC ? TIME_ATOMIC : 0;
  if (racing_level(region, cells->writes[cell]) >= 0)
    return cells->writes[cell] & atomic;
  cells->writes[cell] = accord_clock.now | atomic;
  return true;
}

ALWAYS_INLINE bool write_quickly(AccordCheckSite *site, Region *region, size_t offset,
                                 size_t bytes) {
  if ((site->flags & ACCORD_CHECK_ATOMIC && !has_good_value(region, offset, bytes)) ||
      (site->source && site_state(site->source)->found_unset) ||
      (needs_times(site->flags, region) && !time_write(site->flags, region, offset, bytes)))
    return false;
  uint64_t marks = each_byte * (site_state(site)->writer | STATE_DEVICE_NEWER);
  memcpy(region->marks + offset, &marks, bytes);
  if (region->host && load(region->host + offset, bytes) != load(region->snapshot + offset, bytes))
    memcpy(region->snapshot + offset, region->host + offset, bytes);
  region->has_values = true;
  return true;
}

ALWAYS_INLINE bool is_quick(AccordCheckSite *site, const char *address, bool writes) {
  const SiteState *state = site_state(site);
  if ((uintptr_t)address - state->low >= state->span || !state->is_fast)
    return false;
  Region *region = state->region;
  size_t offset = address - region->address;
#define SIZED(bytes) (writes ? write_quickly : read_quickly)(site, region, offset, bytes)
  if (site->bytes == 8)
    return SIZED(8);
  if (site->bytes == 4)
    return SIZED(4);
  if (site->bytes <= 2)
    return site->bytes == 1 ? SIZED(1) : SIZED(2);
#undef SIZED
  return !writes && !needs_times(site->flags, region) && !region->depth &&
         open_window(site, region, offset);
}

void *accord_check_read(AccordCheckSite *site, char *address, char *origin, char *holder) {
  return is_quick(site, address, false) ? address
                                        : visit(site, address, origin, holder, site->bytes, NULL);
}

static __attribute__((noinline)) void *visit_write(AccordCheckSite *site, char *address,
                                                   char *origin, char *holder, uint64_t value) {
  bool has_value = site->bytes <= sizeof value && !(site->flags & ACCORD_CHECK_ATOMIC);
  return visit(site, address, origin, holder, site->bytes, has_value ? (char *)&value : NULL);
}

void *accord_check_write(AccordCheckSite *site, char *address, char *origin, char *holder,
                         uint64_t value) {
  return is_quick(site, address, true) ? address
                                       : visit_write(site, address, origin, holder, value);
}

void *accord_check_range(AccordCheckSite *site, char *address, char *origin, char *holder,
                         int64_t bytes, const char *source) {
  return bytes > 0 ? visit(site, address, origin, holder, bytes, source) : address;
}

static bool check_run(Access *access) {
  AccordCheckSite *site = (AccordCheckSite *)access->actor.site;
  return visit(site, access->address, NULL, NULL, access->bytes, NULL) == access->address;
}

void accord_check_array(AccordCheckSite *site, const void *descriptor) {
  accord_check_elements((Access){.actor.site = site}, descriptor, check_run);
}
