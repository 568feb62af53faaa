// Finds missing waits: two accesses to the same bytes, not both reads nor both atomic, of which the
// earlier is queued and not sure to come first. timelines.h has the argument. A null timeline
// stands for the host and for synchronous work.
#ifndef ACCORD_CHECKER_RULES_WAITS_H
#define ACCORD_CHECKER_RULES_WAITS_H

#include "checker/state/shadow.h"
#include "checker/state/timelines.h"

// The construct that this thread is leaving, or null.
extern _Thread_local const AccordSite *accord_closing_site;

// Reports if a queued transfer conflicts with this access to host memory, and says whether it does.
// Needs: a share of the checker's lock.
bool accord_waits_check_host(const Timeline *timeline, const Access *access);
// Reports conflicts with other queues, and notes the access if it is itself queued.
// Needs: sim's lock, and an access that has its shadow.
void accord_waits_use_device(Timeline *timeline, const Access *access);
// Reports if the memory is deleted under another queue's work.
// Needs: sim's lock.
void accord_waits_check_deletion(const Timeline *timeline, Shadow *shadow,
                                 const AccordCause *cause);
// Reports if the host's access to managed memory conflicts with queued work, and says whether any
// such work uses its page.
// Needs: none of the checker's lock, since this takes sim's.
bool accord_waits_check_managed(const Access *access);
// The same for the host's freeing of a block.
// Spoils: the block's shadow.
void accord_waits_check_managed_release(const Access *access);

#endif
