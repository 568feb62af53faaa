// Keeps what lasts for one launch: the sites that have run, their private memory, and the calls.
#include "checker/launch.h"

#include "checker/races.h"
#include "checker/session.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LARGE_BLOCK = 64 << 10 };

Running accord_running;
_Thread_local bool accord_is_in_kernel;

void accord_launch_begin(const AccordLaunch *launch, const AccordQueue *queue) {
  accord_lock_all();
  accord_running.timeline = accord_queues_find(queue);
  accord_unlock_all();
  accord_running.number++;
  accord_running.launch = launch;
  accord_running.site = launch->site;
  accord_running.site_count = accord_running.call_depth = 0;
  accord_is_in_kernel = true;
  accord_races_begin_launch();
  accord_session_progress(launch->site, 0);
}

void accord_launch_end(void) {
  accord_launch_forget_sites(NULL);
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next)
    site_state(site)->is_listed = site_state(site)->found_unset = false;
  accord_running.first_site = NULL;
  for (; accord_running.first_row; accord_running.first_row = accord_running.first_row->next)
    accord_running.first_row->bytes = 0;
  for (Region *region; (region = accord_region_overlap(REGION_PRIVATE, NULL, SIZE_MAX));)
    accord_region_remove(region);
  accord_session_report_deferred();
  accord_is_in_kernel = false;
}

void accord_launch_remember(AccordCheckSite *site, Region *region, const char *start,
                            size_t bytes) {
  SiteState *state = site_state(site);
  if (!state->is_listed) {
    state->is_listed = true;
    state->next = accord_running.first_site;
    accord_running.first_site = site;
    state->number = accord_running.site_count + 1 < MOST_SITES ? ++accord_running.site_count : 0;
    accord_running.sites[state->number] = state->number ? site : NULL;
  }
  state->region = region;
  state->low = (uintptr_t)start;
  state->span = bytes >= site->bytes ? bytes - site->bytes + !!site->bytes : 0;
  state->is_fast = false;
  site->window_bytes = 0;
}

void accord_launch_forget_sites(const Region *region) {
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next)
    if (!region || site_state(site)->region == region) {
      site->window_bytes = site_state(site)->span = 0;
      site_state(site)->region = NULL;
    }
}

// Code that the checker cannot see may have given a large block back to the system.
static bool is_host_gone(const Region *region) {
  size_t skew = (uintptr_t)region->host % PAGE;
  return region->bytes >= LARGE_BLOCK && msync(region->host - skew, region->bytes + skew, MS_ASYNC);
}

void accord_launch_touch(Region *region) {
  if (region->launch == accord_running.number)
    return;
  region->launch = accord_running.number;
  region->is_written = region->has_raced = false;
  region->clean_chunks = 0;
  if (region->cells)
    region->cells->has_had_reader = false;
  region->is_watched_by_queues =
      region->kind != REGION_PRIVATE && accord_queues_concern(accord_running.timeline, region);
  if (region->host && is_host_gone(region))
    region->host = NULL;
}

static Region *private_region(char *address, size_t bytes) {
  Region *region = accord_region_overlap(REGION_PRIVATE, address, bytes);
  if (region && region->address == address && region->bytes == bytes)
    return region;
  for (; region; region = accord_region_overlap(REGION_PRIVATE, address, bytes)) {
    accord_launch_forget_sites(region);
    accord_region_remove(region);
  }
  return accord_region_add(REGION_PRIVATE, address, bytes, &(AccordCause){0});
}

void accord_check_private(AccordCheckSite *site, char *address, int64_t bytes, uint32_t owner) {
  if (!accord_is_in_kernel || bytes <= 0)
    return;
  Region *region = private_region(address, bytes);
  bool is_compilers = owner == ACCORD_OWNER_COMPILER;
  uint32_t depth = is_compilers ? UINT32_MAX : accord_clock.depth + owner;
  if (region->declaration && region->depth != depth)
    accord_launch_forget_sites(region);
  region->declaration = site;
  region->depth = depth;
  region->has_values = is_compilers;
  memset(region->marks, is_compilers ? STATE_SHARED : STATE_UNSET, bytes);
  if (!is_compilers)
    memset(address, ACCORD_CHECK_JUNK, bytes);
}

void accord_check_call(const AccordCheckSite *site) {
  if (accord_is_in_kernel && accord_running.call_depth++ < MOST_CALLS)
    accord_running.calls[accord_running.call_depth - 1] = site;
}

void accord_check_return(void) {
  if (accord_is_in_kernel && accord_running.call_depth)
    accord_running.call_depth--;
}
