// Times each kernel and transfer on the device's own clock, for the summary and the trace.
#ifndef ACCORD_RUNTIME_TOOLS_SPANS_H
#define ACCORD_RUNTIME_TOOLS_SPANS_H

#include "runtime/tools/tools.h"

typedef enum AccordActivityKind {
  ACCORD_ACTIVITY_UPLOAD, // these three follow AccordDirection
  ACCORD_ACTIVITY_DOWNLOAD,
  ACCORD_ACTIVITY_COPY,
  ACCORD_ACTIVITY_KERNEL,
  ACCORD_ACTIVITY_COMPUTE_REGION,
  ACCORD_ACTIVITY_DATA_REGION,
  ACCORD_ACTIVITY_KINDS,
} AccordActivityKind;

// In nanoseconds.
typedef struct AccordTimes {
  int64_t count, total, least, most;
} AccordTimes;

// One thing that one directive does on one device, with the totals so far. It lasts for good, and
// owns its strings, because a library may be unloaded before the summary is printed.
typedef struct AccordActivity {
  AccordActivityKind kind;
  const AccordDevice *device;
  const void *site, *subject; // only compared
  char *file, *function, *name;
  uint32_t site_kind, site_line, line;
  int64_t count, bytes;
  int64_t unchanged_count; // transfers of bytes that the other side already had
  AccordTimes device_time, elapsed_time;
  AccordGeometry geometry; // of the latest launch
  struct AccordActivity *next, *next_in_bucket;
} AccordActivity;

typedef struct AccordSpan {
  AccordActivity *activity;
  int64_t queue_number, bytes;
  int64_t issued, start, end; // by accord_now
} AccordSpan;

// The tools have one lock, which comes after every device's. It guards the activities.
void accord_tools_lock(void);
void accord_tools_unlock(void);
// The activity of this kind that the event belongs to. Needs the lock.
AccordActivity *accord_activity_of(const AccordEvent *event, AccordActivityKind kind);
// All of them, the newest first.
AccordActivity *accord_activities(void);

// Starts timing. Listeners that were added earlier hear ACCORD_EVENT_FINISH after the last span.
void accord_spans_start(void);
// Takes each span once it has ended, with the lock held.
void accord_trace_span(const AccordSpan *span);

#endif
