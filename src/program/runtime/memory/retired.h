// Device memory that is safe to free while queued work may still use it.
#ifndef ACCORD_RUNTIME_MEMORY_RETIRED_H
#define ACCORD_RUNTIME_MEMORY_RETIRED_H

#include "runtime/queues/queue.h"

// These three need the device's lock. The pool is one of the device's two.
AccordBlock *accord_memory_try(const AccordRequest *request, AccordPool *pool, size_t bytes);
// Running out is an error, which says that the memory was for `purpose`, or else for the operand.
AccordBlock *accord_memory_take(const AccordRequest *request, AccordPool *pool, size_t bytes,
                                const char *purpose);
void accord_memory_give(const AccordRequest *request, AccordBlock *block);

// Returns to the pools what no queued work can use any more. Takes the lock.
void accord_memory_reclaim(AccordDevice *device);

#endif
