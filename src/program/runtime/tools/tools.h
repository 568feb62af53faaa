// The listeners that environment variables switch on.
#ifndef ACCORD_RUNTIME_TOOLS_TOOLS_H
#define ACCORD_RUNTIME_TOOLS_TOOLS_H

#include "runtime/device.h"
#include "runtime/events.h"

// Starts those that are asked for, the first time.
void accord_tools_start(void);

void accord_notify_start(void);
void accord_timing_start(void);
void accord_trace_start(const char *path);
// Takes paths with semicolons between them, or null.
void accord_callbacks_start(const char *libraries);
// Whether the program or a tool has ever registered a callback.
bool accord_callbacks_exist(void);

// Threads are numbered from 1 as they first ask.
int accord_thread_number(void);
// Adds `120` or `4x2`, as CUDA would count them.
void accord_add_grid(AccordText *text, const AccordGeometry *geometry);
void accord_add_block(AccordText *text, const AccordGeometry *geometry);

// The kernel's own line, or else its construct's.
static inline uint32_t accord_launch_line(const AccordLaunch *launch) {
  return launch->kernel->line ? launch->kernel->line : launch->site->line;
}

#endif
