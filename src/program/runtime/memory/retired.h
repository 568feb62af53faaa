// Device memory that is safe to free while queued work may still use it.
#ifndef ACCORD_RUNTIME_MEMORY_RETIRED_H
#define ACCORD_RUNTIME_MEMORY_RETIRED_H

#include "runtime/queues/queue.h"

// Null if there is no room, even after all queues have given back what they held.
// Needs: the device's lock, and one of its two pools.
AccordBlock *accord_memory_try(const AccordRequest *request, AccordPool *pool, size_t bytes);
// Running out is an error, which says that the memory was for `purpose`, or else for the operand.
// Needs: the same.
AccordBlock *accord_memory_take(const AccordRequest *request, AccordPool *pool, size_t bytes,
                                const char *purpose);
// No one else gets the block until the work that is now on any of the device's queues has ended.
// Needs: the device's lock, and a block of that device.
// Spoils: the block's record.
void accord_memory_give(const AccordRequest *request, AccordBlock *block);

#endif
