// The waits of synchronous constructs that are put off. The compiler's waits.c has the other half.
#ifndef ACCORD_RUNTIME_QUEUES_DEFERRAL_H
#define ACCORD_RUNTIME_QUEUES_DEFERRAL_H

#include "abi/deferral.h"
#include "runtime/queues/queue.h"

// Whether this thread is between accord_defer_waits and accord_resume_waits, and may put waits off.
bool accord_deferral_is_allowed(void);
// Waits if the queue is the synchronous one and has work, unless that may be put off.
void accord_queue_settle(const AccordRequest *request);
// Makes up for a deferred wait before this thread gives work to another queue, or to none.
void accord_deferral_switch(const AccordQueue *queue);
// Whether the device may hold short work on this queue back. If so, it is told to release it before
// this thread turns to another queue, or to anything that it could not do with a wait outstanding.
bool accord_deferral_lets_gather(const AccordQueue *queue);

#endif
