// Puts a stamp before and after each piece of work, and reads them once the work has ended.
#include "runtime/tools/spans.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BUCKETS = 1021, MOST_PENDING = 1024 };

typedef struct Pending {
  AccordSpan span;
  AccordQueue *queue;
  uint64_t ticket;
  void *start, *end;
  struct Pending *next;
} Pending;

// Each is guarded by its device's lock.
static struct Backlog {
  Pending *first, *last;
  int count;
} backlogs[ACCORD_MAX_DEVICES];

static void (*take_span)(const AccordSpan *span);
static AccordActivity *activities, *buckets[BUCKETS];
static _Thread_local Pending begun;

AccordActivity *accord_activities(void) {
  return activities;
}

static char *copy_of(const char *string) {
  if (!string)
    string = "";
  size_t bytes = strlen(string) + 1;
  return memcpy(accord_host_allocate(bytes), string, bytes);
}

static void name_activity(AccordActivity *activity, const AccordEvent *event) {
  const AccordSite *site = event->cause.site;
  if (site && site->file) {
    activity->file = copy_of(site->file);
    activity->function = copy_of(site->function);
    activity->site_line = site->line;
  } else {
    activity->file = copy_of("(library routines)");
    activity->function = copy_of(accord_site_name(site));
  }
  activity->name =
      copy_of(event->transfer ? accord_cause_text(&event->cause) : accord_site_name(site));
  activity->site_kind = site ? site->kind : ACCORD_SITE_DATA;
  activity->line = event->launch ? accord_launch_line(event->launch) : activity->site_line;
}

AccordActivity *accord_activity_of(const AccordEvent *event, AccordActivityKind kind) {
  const void *site = event->cause.site;
  const void *subject = event->launch ? (const void *)event->launch->kernel : event->cause.operand;
  AccordActivity **bucket = &buckets[((uintptr_t)site + (uintptr_t)subject) % BUCKETS];
  for (AccordActivity *known = *bucket; known; known = known->next_in_bucket)
    if (known->kind == kind && known->device == event->device && known->site == site &&
        known->subject == subject)
      return known;
  AccordActivity *activity = accord_host_allocate(sizeof *activity);
  *activity = (AccordActivity){.kind = kind,
                               .device = event->device,
                               .site = site,
                               .subject = subject,
                               .next = activities,
                               .next_in_bucket = *bucket};
  name_activity(activity, event);
  return activities = *bucket = activity;
}

void accord_times_merge(AccordTimes *sum, const AccordTimes *more) {
  if (more->count && (!sum->count || more->least < sum->least))
    sum->least = more->least;
  sum->most = MAX(sum->most, more->most);
  sum->count += more->count;
  sum->total += more->total;
}

static void add_time(AccordTimes *times, int64_t time) {
  time = MAX(time, 0);
  accord_times_merge(times, &(AccordTimes){.count = 1, .total = time, .least = time, .most = time});
}

static void record(const AccordSpan *span) {
  accord_tools_lock();
  add_time(&span->activity->device_time, span->end - span->start);
  add_time(&span->activity->elapsed_time, span->end - MIN(span->issued, span->start));
  if (take_span)
    take_span(span);
  accord_tools_unlock();
}

static void read_oldest(AccordDevice *device) {
  struct Backlog *backlog = &backlogs[device->index];
  Pending *pending = backlog->first;
  assert(accord_device_is_locked(device) && pending && backlog->count > 0);
  backlog->first = pending->next;
  backlog->count--;
  pending->span.start = device->operations->read_stamp(pending->queue, pending->start);
  pending->span.end = device->operations->read_stamp(pending->queue, pending->end);
  record(&pending->span);
  free(pending);
}

static void read_backlog(AccordDevice *device, bool waits) {
  const struct Backlog *backlog = &backlogs[device->index];
  accord_device_lock(device);
  while (backlog->first && !accord_is_failing &&
         (waits || backlog->first->ticket <= backlog->first->queue->completed))
    read_oldest(device);
  accord_device_unlock(device);
}

static void begin(const AccordEvent *event) {
  assert(accord_device_is_locked(event->device));
  AccordActivityKind kind = ACCORD_ACTIVITY_KERNEL;
  if (event->transfer)
    kind = (AccordActivityKind)event->transfer->direction;
  AccordSpan span = {.queue_number = accord_event_queue(event),
                     .bytes = (int64_t)accord_event_bytes(event)};
  accord_tools_lock();
  span.activity = accord_activity_of(event, kind);
  span.activity->count++;
  span.activity->bytes += span.bytes;
  if (event->launch)
    span.activity->geometry = event->launch->geometry;
  accord_tools_unlock();
  begun = (Pending){.span = span, .queue = event->queue};
  if (event->queue)
    begun.start = event->device->operations->stamp(event->queue);
  begun.span.issued = begun.span.start = accord_now();
}

static void end(const AccordEvent *event) {
  if (!event->queue) {
    begun.span.end = accord_now();
    record(&begun.span);
    return;
  }
  Pending *pending = accord_host_allocate(sizeof *pending);
  *pending = begun;
  pending->end = event->device->operations->stamp(event->queue);
  pending->ticket = event->queue->submitted;
  struct Backlog *backlog = &backlogs[event->device->index];
  if (backlog->first)
    backlog->last->next = pending;
  else
    backlog->first = pending;
  backlog->last = pending;
  if (++backlog->count > MOST_PENDING)
    read_oldest(event->device);
}

static void finish(void) {
  for (int i = 0; i < ACCORD_MAX_DEVICES && !accord_is_failing; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device)
      read_backlog(device, true);
  }
}

static void hear(const AccordEvent *event) {
  switch (event->kind) {
  case ACCORD_EVENT_UPLOAD_BEGIN:
  case ACCORD_EVENT_DOWNLOAD_BEGIN:
  case ACCORD_EVENT_COPY_BEGIN:
  case ACCORD_EVENT_LAUNCH_BEGIN:
    begin(event);
    break;
  case ACCORD_EVENT_UPLOAD_END:
  case ACCORD_EVENT_DOWNLOAD_END:
  case ACCORD_EVENT_COPY_END:
  case ACCORD_EVENT_LAUNCH_END:
    end(event);
    break;
  case ACCORD_EVENT_WAIT_END:
    read_backlog(event->device, false);
    break;
  case ACCORD_EVENT_STOP_BEGIN: // its queues are about to go
    read_backlog(event->device, true);
    break;
  case ACCORD_EVENT_FINISH:
    finish();
    break;
  default:
    break;
  }
}

void accord_spans_start(void (*on_span)(const AccordSpan *span)) {
  static AccordListener listener = {.hear = hear};
  take_span = on_span;
  accord_events_listen(&listener);
}
