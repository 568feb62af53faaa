// The kernel that sim is running, and what its sites remember. Everything here needs sim's lock.
#ifndef ACCORD_CHECKER_STATE_LAUNCH_H
#define ACCORD_CHECKER_STATE_LAUNCH_H

#include "checker/state/shadow.h"
#include "checker/state/timelines.h"

enum { MOST_CALLS = 16, MOST_SITES = 256 };

typedef struct Running {
  uint64_t number; // of the launch, from 1
  const AccordLaunch *launch;
  const AccordSite *site;
  Timeline *timeline;
  AccordCheckSite *first_site;
  AccordCheckRow *first_row;
  const AccordCheckSite *sites[MOST_SITES]; // by number
  uint32_t site_count, call_depth;
  const AccordCheckSite *calls[MOST_CALLS]; // outermost first; deeper ones are only counted
} Running;

extern __attribute__((visibility("hidden"))) Running accord_running;
// Checked device code also runs on other devices, and there the checker leaves it alone.
extern _Thread_local bool accord_is_in_kernel;

// Whether this thread is in a CUDA kernel.
static inline bool launch_has_threads(void) {
  return accord_is_in_kernel && accord_running.launch->kernel->flags & ACCORD_KERNEL_CUDA;
}

// The kernel's access at a site, so far with no address.
static inline Access launch_access(const AccordCheckSite *site) {
  return (Access){.actor = {.site = site, .cause.site = accord_running.site}, .flags = site->flags};
}

void accord_launch_begin(const AccordLaunch *launch, const AccordQueue *queue);
// Spoils: all that sites and rows remember, and the private shadows.
void accord_launch_end(void);
// Makes the site's next accesses in these bytes go straight to the shadow, which may be null.
// Spoils: the site's window.
void accord_launch_remember(AccordCheckSite *site, Shadow *shadow, const char *start, size_t bytes);
// Makes the sites that remember a shadow, or with null all sites, look again.
void accord_launch_forget_sites(const Shadow *shadow);
// Removes the private or managed shadows that hold any of these bytes.
// Spoils: what sites remember of them.
void accord_launch_drop_shadows(ShadowKind kind, const char *start, size_t bytes);
// Prepares a shadow for the running launch, if that is still to do.
void accord_launch_touch(Shadow *shadow);

#endif
