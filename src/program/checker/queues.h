// Which queued work may still be running, and what it touches. Under the checker sim runs all work
// at once, so a missing wait is judged from the waits alone.
#ifndef ACCORD_CHECKER_QUEUES_H
#define ACCORD_CHECKER_QUEUES_H

#include "checker/access.h"

typedef struct Timeline Timeline;

// The construct that this thread is leaving, or null.
extern _Thread_local const AccordSite *accord_closing_site;

// ---- These need all of the checker's lock ----

// Null for the synchronous queue.
Timeline *accord_queues_find(const AccordQueue *queue);
void accord_queues_join(const AccordQueue *queue, const AccordQueue *other);
void accord_queues_wait(const AccordQueue *queue);
// Notes that a queued transfer uses host memory.
void accord_queues_use_host(Timeline *timeline, const Access *access, size_t rows, size_t pitch);
void accord_queues_forget_host(const char *start, size_t bytes);

// ---- These need a share ----

bool accord_queues_use_any_host(void);
// Reports if a transfer that the timeline has not waited for conflicts with this access.
bool accord_queues_check_host(const Timeline *timeline, const Access *access);

// ---- These need sim's lock ----

// Whether accesses to the region must be given to accord_queues_use_device.
bool accord_queues_concern(const Timeline *timeline, Region *region);
// Reports conflicts with other queues, and notes the access if it is itself queued.
void accord_queues_use_device(Timeline *timeline, const Access *access);
// Reports if the region is deleted under another queue's work.
void accord_queues_check_deletion(const Timeline *timeline, Region *region,
                                  const AccordCause *cause);
void accord_queues_forget(Region *region);

#endif
