// ACCORD_TRACE: a timeline in the JSON form that Perfetto opens, with a track for each host thread
// and each queue.
#include "runtime/tools/trace.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  TRACE_VERSION = 1,
  BUFFERED_BYTES = 1 << 16,
  FIRST_QUEUE_TRACK = 1 << 20,
  MICROSECOND = 1000
};

typedef struct Track {
  AccordNode node; // by device and queue
  int number;
} Track;

// The tools' lock guards this.
static struct {
  int descriptor; // -1 once finished
  pid_t process;
  int rank;
  int64_t start;
  AccordText text;
  AccordNode *tracks;
  int track_count;
} trace;

// A forked child shares the file, and leaves it to its parent.
static void flush(void) {
  if (getpid() == trace.process && !accord_text_write(&trace.text, trace.descriptor)) {
    accord_warn("the trace is incomplete: %s", strerror(errno));
    trace.process = 0;
  }
  accord_text_free(&trace.text);
}

// Not %f, whose decimal point depends on the program's locale.
static void add_time(const char *key, int64_t nanoseconds) {
  nanoseconds = MAX(nanoseconds, 0);
  accord_text_add(&trace.text, ",\"%s\":%ld.%03ld", key, nanoseconds / MICROSECOND,
                  nanoseconds % MICROSECOND);
}

static void begin_entry(char phase, int track, const char *name) {
  if (trace.text.length > BUFFERED_BYTES)
    flush();
  accord_text_add(&trace.text, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase,
                  trace.rank, track);
  accord_text_add_json(&trace.text, name);
}

static void add_place(const char *file, uint32_t line) {
  accord_text_add(&trace.text, ",\"args\":{\"file\":");
  accord_text_add_json(&trace.text, file);
  accord_text_add(&trace.text, ",\"line\":%u", line);
}

static int track_of(const AccordDevice *device, int64_t queue) {
  uintptr_t key = (uintptr_t)(queue - acc_async_sync) * ACCORD_MAX_DEVICES + device->index;
  Track *track = ACCORD_OWNER(accord_tree_find(trace.tracks, key), Track, node);
  if (track)
    return track->number;
  track = accord_host_allocate(sizeof *track);
  track->number = FIRST_QUEUE_TRACK + trace.track_count++;
  accord_tree_insert(&trace.tracks, &track->node, key);
  begin_entry('M', track->number, "thread_name");
  accord_text_add(&trace.text, ",\"args\":{\"name\":\"%s %d", device->operations->name,
                  device->number);
  if (queue != acc_async_sync)
    accord_text_add(&trace.text, " queue %ld", queue);
  accord_text_add(&trace.text, "\"}}");
  return track->number;
}

void accord_trace_span(const AccordSpan *span) {
  static const char *const categories[] = {"upload", "download", "copy", "kernel"};
  const AccordActivity *activity = span->activity;
  assert(trace.start && activity->kind <= ACCORD_ACTIVITY_KERNEL);
  if (trace.descriptor < 0)
    return;
  AccordText name = {0};
  if (activity->kind == ACCORD_ACTIVITY_KERNEL)
    accord_text_add(&name, "%s:%u", activity->function, activity->line);
  else
    accord_text_add(&name, "%s %s", categories[activity->kind], activity->name);
  begin_entry('X', track_of(activity->device, span->queue_number), accord_text_string(&name));
  accord_text_free(&name);
  accord_text_add(&trace.text, ",\"cat\":\"%s\"", categories[activity->kind]);
  add_time("ts", span->start - trace.start);
  add_time("dur", span->end - span->start);
  add_place(activity->file, activity->line);
  accord_text_add(&trace.text, ",\"bytes\":%ld}}", span->bytes);
}

static void add_host_entry(char phase, const char *name, const AccordSite *site) {
  begin_entry(phase, accord_thread_number(), name);
  add_time("ts", accord_now() - trace.start);
  if (phase == 'B' && site && site->file) {
    add_place(site->file, site->line);
    accord_text_add(&trace.text, ",\"directive\":");
    accord_text_add_json(&trace.text, site->text);
    accord_text_add(&trace.text, "}");
  }
  accord_text_add(&trace.text, "}");
}

static void finish(void) {
  accord_text_add(&trace.text, "\n]}\n");
  flush();
  close(trace.descriptor);
  trace.descriptor = -1;
}

static void hear(const AccordEvent *event) {
  static const struct {
    char phase;
    const char *name; // null for the directive's
  } entries[ACCORD_EVENT_FINISH + 1] = {
      [ACCORD_EVENT_START_BEGIN] = {'B', "start device"}, [ACCORD_EVENT_START_END] = {'E', ""},
      [ACCORD_EVENT_ENTER_BEGIN] = {'B', NULL},           [ACCORD_EVENT_ENTER_END] = {'E', ""},
      [ACCORD_EVENT_EXIT_BEGIN] = {'B', "end"},           [ACCORD_EVENT_EXIT_END] = {'E', ""},
      [ACCORD_EVENT_WAIT_BEGIN] = {'B', "wait"},          [ACCORD_EVENT_WAIT_END] = {'E', ""}};
  const char *name = entries[event->kind].name;
  accord_tools_lock();
  if (trace.descriptor >= 0 && entries[event->kind].phase)
    add_host_entry(entries[event->kind].phase, name ? name : accord_site_name(event->cause.site),
                   event->cause.site);
  if (trace.descriptor >= 0 && event->kind == ACCORD_EVENT_FINISH)
    finish();
  accord_tools_unlock();
}

// Each rank has a file of its own: `run.json` becomes `run.3.json`.
static int open_file(const char *path) {
  const char *extension = strrchr(basename(path), '.');
  int stem = (int)(extension ? (size_t)(extension - path) : strlen(path));
  AccordText name = {0};
  if (accord_rank() >= 0)
    accord_text_add(&name, "%.*s.%d%s", stem, path, accord_rank(), path + stem);
  else
    accord_text_add(&name, "%s", path);
  int descriptor = open(accord_text_string(&name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0)
    accord_fail(NULL, acc_error_system, "ACCORD_TRACE: cannot write %s: %s",
                accord_text_string(&name), strerror(errno));
  accord_text_free(&name);
  return descriptor;
}

void accord_trace_start(const char *path) {
  static AccordListener listener = {.hear = hear};
  trace.descriptor = open_file(path);
  trace.process = getpid();
  trace.rank = MAX(accord_rank(), 0);
  trace.start = accord_now();
  accord_text_add(
      &trace.text,
      "{\"accordTraceVersion\":%d,\"rank\":%d,\"traceEvents\":[\n"
      "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"rank %d\"}}",
      TRACE_VERSION, trace.rank, trace.rank, trace.rank);
  accord_events_listen(&listener);
}
