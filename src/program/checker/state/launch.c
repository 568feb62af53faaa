// Keeps what lasts for one launch: the sites that have run, and the shadows that they remember.
#include "checker/state/launch.h"

#include "abi/machine.h"
#include "checker/state/cells.h"
#include "checker/state/lock.h"
#include "checker/state/uses.h"

#include <assert.h>
#include <sys/mman.h>

enum { LARGE_BLOCK = 64 << 10 };

Running accord_running;
_Thread_local bool accord_is_in_kernel;

void accord_launch_begin(const AccordLaunch *launch, const AccordQueue *queue) {
  accord_lock_all();
  accord_running.timeline = accord_timeline_of(queue);
  accord_unlock_all();
  accord_running.number++;
  accord_running.launch = launch;
  accord_running.site = launch->site;
  accord_running.site_count = accord_running.call_depth = 0;
}

void accord_launch_end(void) {
  accord_launch_forget_sites(NULL);
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next) {
    assert(site_state(site)->is_listed);
    site_state(site)->is_listed = site_state(site)->found_unset = false;
  }
  accord_running.first_site = NULL;
  for (; accord_running.first_row; accord_running.first_row = accord_running.first_row->next)
    accord_running.first_row->bytes = 0;
  accord_launch_drop_shadows(SHADOW_PRIVATE, NULL, SIZE_MAX);
}

static void list_site(AccordCheckSite *site) {
  SiteState *state = site_state(site);
  state->is_listed = true;
  state->next = accord_running.first_site;
  accord_running.first_site = site;
  state->number = 0;
  if (accord_running.site_count + 1 < MOST_SITES) {
    state->number = ++accord_running.site_count;
    accord_running.sites[state->number] = site;
  }
}

// The number of addresses in so many bytes at which an access of the site can start. A site of no
// fixed size tests the end of each access itself.
static size_t span_for(const AccordCheckSite *site, size_t bytes) {
  if (bytes < site->bytes)
    return 0;
  return site->bytes ? bytes - site->bytes + 1 : bytes;
}

void accord_launch_remember(AccordCheckSite *site, Shadow *shadow, const char *start,
                            size_t bytes) {
  SiteState *state = site_state(site);
  if (!state->is_listed)
    list_site(site);
  state->shadow = shadow;
  state->low = (uintptr_t)start;
  state->span = span_for(site, bytes);
  state->is_fast = false;
  site->window_bytes = 0;
}

void accord_launch_forget_sites(const Shadow *shadow) {
  for (AccordCheckSite *site = accord_running.first_site; site; site = site_state(site)->next)
    if (!shadow || site_state(site)->shadow == shadow) {
      site->window_bytes = site_state(site)->span = 0;
      site_state(site)->shadow = NULL;
    }
}

void accord_launch_drop_shadows(ShadowKind kind, const char *start, size_t bytes) {
  for (Shadow *shadow; (shadow = accord_shadow_overlap(kind, start, bytes));) {
    accord_launch_forget_sites(shadow);
    accord_shadow_remove(shadow);
  }
}

// Code that the checker cannot see may have given a large block back to the system.
static bool is_host_gone(const Shadow *shadow) {
  size_t skew = (uintptr_t)shadow->host % ACCORD_PAGE_BYTES;
  return shadow->bytes >= LARGE_BLOCK && msync(shadow->host - skew, shadow->bytes + skew, MS_ASYNC);
}

void accord_launch_touch(Shadow *shadow) {
  if (shadow->launch == accord_running.number)
    return;
  shadow->launch = accord_running.number;
  shadow->is_written = shadow->has_raced = false;
  shadow->clean_chunks = 0;
  if (shadow->cells)
    shadow->cells->has_had_reader = false;
  shadow->is_watched_by_queues =
      shadow->kind != SHADOW_PRIVATE && accord_uses_concern(&shadow->uses, accord_running.timeline);
  if (shadow->host && is_host_gone(shadow))
    shadow->host = NULL;
}
