// The waits of synchronous constructs that are put off. back/waits.c gives the whole argument.
#ifndef ACCORD_RUNTIME_QUEUES_DEFERRAL_H
#define ACCORD_RUNTIME_QUEUES_DEFERRAL_H

#include "runtime/constructs/construct.h"

// Takes over the wait for the request's queue, if the host cannot tell.
bool accord_deferral_takes(const AccordRequest *request);
// Makes up for a deferred wait before this thread gives work to another queue, or to none.
void accord_deferral_switch(const AccordQueue *queue);
// Before the construct reads its operands on the host, and before it ends.
void accord_deferral_enter(const AccordConstruct *construct);
void accord_deferral_leave(const AccordConstruct *construct);

#pragma GCC visibility push(default)

// Compiled code calls this, between accord_defer_waits and accord_resume_waits, before it touches
// memory that is not known to be the host's alone. It resumes if kernels can reach those bytes.
void accord_await_access(const void *address, int64_t bytes);

#pragma GCC visibility pop

#endif
