// What the tools share.
#ifndef ACCORD_RUNTIME_TOOLS_COMMON_H
#define ACCORD_RUNTIME_TOOLS_COMMON_H

#include "runtime/device.h"
#include "runtime/events.h"

// The tools have one lock, which is recursive and comes after every device's.
void accord_tools_lock(void);
void accord_tools_unlock(void);

// Threads are numbered from 1 as they first ask.
int accord_thread_number(void);
// Adds `120` or `4x2`, as CUDA would count them.
void accord_add_grid(AccordText *text, const AccordGeometry *geometry);
void accord_add_block(AccordText *text, const AccordGeometry *geometry);

// The kernel's own line, or else its construct's.
static inline uint32_t accord_launch_line(const AccordLaunch *launch) {
  return launch->kernel->line ? launch->kernel->line : launch->site->line;
}

// acc_async_sync for an event that has no queue.
static inline int64_t accord_event_queue(const AccordEvent *event) {
  return event->queue ? event->queue->number : acc_async_sync;
}

// Of a transfer, a mapping or an allocation. 0 for a launch.
static inline size_t accord_event_bytes(const AccordEvent *event) {
  return event->transfer ? accord_transfer_bytes(event->transfer) : event->bytes;
}

#endif
