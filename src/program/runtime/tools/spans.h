// Times each kernel and transfer on the device's own clock, for the summary and the trace.
#ifndef ACCORD_RUNTIME_TOOLS_SPANS_H
#define ACCORD_RUNTIME_TOOLS_SPANS_H

#include "runtime/tools/common.h"

typedef enum AccordActivityKind {
  ACCORD_ACTIVITY_UPLOAD = ACCORD_UPLOAD,
  ACCORD_ACTIVITY_DOWNLOAD = ACCORD_DOWNLOAD,
  ACCORD_ACTIVITY_COPY = ACCORD_WITHIN,
  ACCORD_ACTIVITY_KERNEL,
  ACCORD_ACTIVITY_COMPUTE_REGION,
  ACCORD_ACTIVITY_DATA_REGION,
} AccordActivityKind;

// In nanoseconds.
typedef struct AccordTimes {
  int64_t count, total, least, most;
} AccordTimes;

void accord_times_merge(AccordTimes *sum, const AccordTimes *more);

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

// The activity of this kind that the event belongs to.
// Needs: the tools' lock, which guards all activities.
AccordActivity *accord_activity_of(const AccordEvent *event, AccordActivityKind kind);
// All of them, the newest first.
// Needs: the tools' lock.
AccordActivity *accord_activities(void);

// Starts timing. Listeners that were added earlier hear ACCORD_EVENT_FINISH after the last span.
// The function, if there is one, takes each span once it has ended, with the tools' lock held.
void accord_spans_start(void (*on_span)(const AccordSpan *span));

#endif
