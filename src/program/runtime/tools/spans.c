// Puts a stamp before and after each piece of work, and reads them once the work has ended.
#include "runtime/tools/spans.h"

#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"

#include <stdlib.h>
#include <string.h>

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

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static AccordActivity *activities, *buckets[BUCKETS];
static _Thread_local Pending begun;

void accord_tools_lock(void) {
  pthread_mutex_lock(&lock);
}

void accord_tools_unlock(void) {
  pthread_mutex_unlock(&lock);
}

AccordActivity *accord_activities(void) {
  return activities;
}

static char *copy_of(const char *string) {
  size_t bytes = strlen(string ? string : "") + 1;
  return memcpy(accord_host_allocate(bytes), string ? string : "", bytes);
}

static void name_activity(AccordActivity *activity, const AccordEvent *event) {
  const AccordSite *site = event->cause.site;
  bool has_file = site && site->file;
  activity->file = copy_of(has_file ? site->file : "(library routines)");
  activity->function = copy_of(has_file ? site->function : accord_site_name(site));
  activity->name =
      copy_of(event->transfer ? accord_cause_text(&event->cause) : accord_site_name(site));
  activity->site_kind = site ? site->kind : ACCORD_SITE_DATA;
  activity->site_line = has_file ? site->line : 0;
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

static void add_time(AccordTimes *times, int64_t time) {
  time = time > 0 ? time : 0;
  times->least = !times->count++ || time < times->least ? time : times->least;
  times->most = time > times->most ? time : times->most;
  times->total += time;
}

static void record(const AccordSpan *span) {
  accord_tools_lock();
  add_time(&span->activity->device_time, span->end - span->start);
  add_time(&span->activity->elapsed_time,
           span->end - (span->issued < span->start ? span->issued : span->start));
  accord_trace_span(span);
  accord_tools_unlock();
}

static void read_oldest(AccordDevice *device) {
  struct Backlog *backlog = &backlogs[device->index];
  Pending *pending = backlog->first;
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
  const AccordTransfer *transfer = event->transfer;
  AccordSpan span = {.queue_number = event->queue ? event->queue->number : acc_async_sync,
                     .bytes = transfer ? (int64_t)(transfer->bytes * transfer->rows) : 0};
  accord_tools_lock();
  span.activity = accord_activity_of(event, transfer ? (AccordActivityKind)transfer->direction
                                                     : ACCORD_ACTIVITY_KERNEL);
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
  *(backlog->first ? &backlog->last->next : &backlog->first) = pending;
  backlog->last = pending;
  if (++backlog->count > MOST_PENDING)
    read_oldest(event->device);
}

static void hear(const AccordEvent *event) {
  if (event->kind >= ACCORD_EVENT_UPLOAD_BEGIN && event->kind <= ACCORD_EVENT_LAUNCH_END)
    ((event->kind - ACCORD_EVENT_UPLOAD_BEGIN) % 2 ? end : begin)(event);
  else if (event->kind == ACCORD_EVENT_WAIT_END || event->kind == ACCORD_EVENT_STOP_BEGIN)
    read_backlog(event->device, event->kind == ACCORD_EVENT_STOP_BEGIN);
  for (int i = 0; event->kind == ACCORD_EVENT_FINISH && i < ACCORD_MAX_DEVICES; i++)
    if (!accord_is_failing && accord_device_started(i))
      read_backlog(accord_device_started(i), true);
}

void accord_spans_start(void) {
  static AccordListener listener = {.hear = hear};
  accord_events_listen(&listener);
}
