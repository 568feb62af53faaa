// The kernel that sim is running. Everything here needs sim's lock.
#ifndef ACCORD_CHECKER_LAUNCH_H
#define ACCORD_CHECKER_LAUNCH_H

#include "checker/queues.h"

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
  const AccordCheckSite *calls[MOST_CALLS];
} Running;

extern Running accord_running;
extern _Thread_local bool accord_is_in_kernel;

void accord_launch_begin(const AccordLaunch *launch, const AccordQueue *queue);
void accord_launch_end(void);
// Makes the site's next accesses in these bytes go straight to the region, which may be null.
void accord_launch_remember(AccordCheckSite *site, Region *region, const char *start, size_t bytes);
// Makes the sites that remember a region, or with null all sites, look again.
void accord_launch_forget_sites(const Region *region);
// Prepares a region for the running launch, if that is still to do.
void accord_launch_touch(Region *region);

#endif
