// Finds missing waits, with a vector clock for each queue.
#include "checker/queues.h"

#include "checker/session.h"
#include "runtime/explanations/fail.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_USES = 32, MOST_HOST_USES = 256 };
enum { MODE_BITS = ACCORD_CHECK_WRITES | ACCORD_CHECK_ATOMIC };

// A queue's work is cut into segments wherever something waits for it.
struct Timeline {
  AccordNode node;
  int64_t number;
  size_t index;
  uint64_t segment;        // that new work goes in, from 1
  _Atomic uint64_t waited; // the last that the host knows to have ended
  uint64_t *follows;       // by index: the last segment of each queue that comes before new work
  size_t follow_count;
};

typedef struct Work {
  const Timeline *timeline;
  uint64_t segment;
  Actor actor;
  uint32_t mode;
} Work;

// The bytes of a region that one construct or transfer reads, or writes.
typedef struct Use {
  Work work;
  size_t first, end;
  struct Use *next;
  uint8_t bits[];
} Use;

typedef struct HostUse {
  Work work;
  const char *start;
  size_t bytes, rows, pitch;
} HostUse;

_Thread_local const AccordSite *accord_closing_site;

static AccordNode *by_queue;
static Timeline **timelines;
static size_t timeline_count;
static HostUse host_uses[MOST_HOST_USES];
static size_t host_use_count;

Timeline *accord_queues_find(const AccordQueue *queue) {
  if (!queue || queue->number == acc_async_sync)
    return NULL;
  Timeline *timeline = ACCORD_OWNER(accord_tree_find(by_queue, (uintptr_t)queue), Timeline, node);
  if (!timeline) {
    timeline = accord_host_allocate(sizeof *timeline);
    timeline->index = timeline_count++;
    timeline->segment = 1;
    timelines = accord_host_resize(timelines, timeline_count * sizeof *timelines);
    timelines[timeline->index] = timeline;
    accord_tree_insert(&by_queue, &timeline->node, (uintptr_t)queue);
  }
  timeline->number = queue->number;
  return timeline;
}

static void follow(Timeline *timeline, size_t index, uint64_t segment) {
  if (index >= timeline->follow_count) {
    timeline->follows = accord_host_resize(timeline->follows, (index + 1) * sizeof segment);
    while (timeline->follow_count <= index)
      timeline->follows[timeline->follow_count++] = 0;
  }
  if (timeline->follows[index] < segment)
    timeline->follows[index] = segment;
}

void accord_queues_join(const AccordQueue *queue, const AccordQueue *other) {
  Timeline *later = accord_queues_find(queue), *earlier = accord_queues_find(other);
  if (!later || !earlier)
    return;
  follow(later, earlier->index, earlier->segment++);
  for (size_t i = 0; i < earlier->follow_count; i++)
    follow(later, i, earlier->follows[i]);
}

static bool has_ended(const Work *work) {
  return work->segment <= work->timeline->waited;
}

void accord_queues_wait(const AccordQueue *queue) {
  Timeline *timeline = accord_queues_find(queue);
  if (!timeline)
    return;
  timeline->waited = timeline->segment++;
  for (size_t i = 0; i < timeline->follow_count; i++)
    if (timelines[i]->waited < timeline->follows[i])
      timelines[i]->waited = timeline->follows[i];
  size_t kept = 0;
  for (size_t i = 0; i < host_use_count; i++)
    if (!has_ended(&host_uses[i].work))
      host_uses[kept++] = host_uses[i];
  host_use_count = kept;
}

static bool comes_before(const Work *work, const Timeline *timeline) {
  size_t index = work->timeline->index;
  return work->timeline == timeline || has_ended(work) ||
         (timeline && index < timeline->follow_count && timeline->follows[index] >= work->segment);
}

static bool conflicts(const Work *work, const Timeline *timeline, uint32_t mode) {
  return (work->mode | mode) & ACCORD_CHECK_WRITES && !(work->mode & mode & ACCORD_CHECK_ATOMIC) &&
         !comes_before(work, timeline);
}

static void explain(AccordFinding *finding, const Access *access, const Work *work,
                    const Timeline *timeline) {
  int64_t number = work->timeline->number;
  const char *verb = work->mode & ACCORD_CHECK_WRITES ? "writes" : "reads";
  const char *sentinel = accord_access_sentinel(access);
  accord_note_cause(finding, &work->actor.cause,
                    accord_phrase("this %s on queue %ld %s it, and nothing has waited for it",
                                  work->actor.site ? "construct" : "work", number, verb)
                        .text);
  if (accord_site_place(work->actor.site).file)
    accord_finding_note(finding, accord_site_place(work->actor.site), "it %s `%s` here", verb,
                        accord_access_name(&(Access){.actor = work->actor}));
  AccordPlace directive = accord_cause_place(&access->actor.cause);
  const AccordSite *site = access->actor.cause.site;
  if (site && site == accord_closing_site && site->kind == ACCORD_SITE_DATA) {
    directive.line = timeline ? directive.line : site->end_line;
    accord_finding_note(finding, (AccordPlace){site->file, site->folder, site->end_line, 0},
                        "this happens where the region ends");
  }
  if (timeline)
    accord_finding_help(finding, "add `wait(%ld)` to the directive at %s, which is on queue %ld",
                        number, accord_phrase_place(directive).text, timeline->number);
  else
    accord_finding_help(finding, "put `%s wait(%ld)` before %s", sentinel, number,
                        accord_phrase_place(directive.file ? directive : finding->place).text);
}

static void report(const Access *access, const Work *work, const Timeline *timeline) {
  if (!accord_access_is_news(access, ACCORD_FINDING_MISSING_WAIT))
    return;
  Phrase rest = accord_phrase(" while queue %ld may still be %s it", work->timeline->number,
                              work->mode & ACCORD_CHECK_WRITES ? "writing" : "reading");
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_MISSING_WAIT, rest.text);
  explain(&finding, access, work, timeline);
  accord_session_report(&finding);
}

static Work work_of(const Timeline *timeline, const Access *access) {
  return (Work){timeline, timeline->segment, access->actor, access->flags & MODE_BITS};
}

void accord_queues_use_host(Timeline *timeline, const Access *access, size_t rows, size_t pitch) {
  HostUse use = {work_of(timeline, access), access->address, access->bytes, rows, pitch};
  size_t slot = 0;
  while (slot < host_use_count &&
         (host_uses[slot].start != use.start || host_uses[slot].bytes != use.bytes ||
          host_uses[slot].rows != rows || host_uses[slot].work.timeline != timeline ||
          host_uses[slot].work.mode != use.work.mode))
    slot++;
  if (slot == MOST_HOST_USES)
    memmove(host_uses, host_uses + 1, --slot * sizeof use);
  else if (slot == host_use_count)
    host_use_count++;
  host_uses[slot] = use;
  accord_watch(use.start, (rows - 1) * pitch + use.bytes,
               ACCORD_WATCH_WRITES | (access_writes(access) ? ACCORD_WATCH_READS : 0));
}

bool accord_queues_use_any_host(void) {
  return host_use_count;
}

static bool touches_rows(const HostUse *use, const char *start, size_t bytes) {
  if (start + bytes <= use->start)
    return false;
  size_t row = use->rows > 1 ? (size_t)(start + bytes - 1 - use->start) / use->pitch : 0;
  return start < use->start + (row < use->rows ? row : use->rows - 1) * use->pitch + use->bytes;
}

void accord_queues_forget_host(const char *start, size_t bytes) {
  size_t kept = 0;
  for (size_t i = 0; i < host_use_count; i++)
    if (!touches_rows(&host_uses[i], start, bytes))
      host_uses[kept++] = host_uses[i];
  host_use_count = kept;
}

bool accord_queues_check_host(const Timeline *timeline, const Access *access) {
  for (size_t i = host_use_count; i--;) {
    const HostUse *use = &host_uses[i];
    if (touches_rows(use, access->address, access->bytes) &&
        conflicts(&use->work, timeline, access->flags & ACCORD_CHECK_WRITES)) {
      Access named = *access;
      if (access->is_release && !access->actor.site->name)
        named.actor.cause.operand = use->work.actor.cause.operand;
      report(&named, &use->work, timeline);
      return true;
    }
  }
  return false;
}

static void drop_uses(Region *region, size_t most) {
  for (Use **link = &region->uses; *link;) {
    Use *use = *link;
    if (most && !has_ended(&use->work)) {
      most--;
      link = &use->next;
    } else {
      *link = use->next;
      free(use);
    }
  }
}

void accord_queues_forget(Region *region) {
  drop_uses(region, 0);
}

bool accord_queues_concern(const Timeline *timeline, Region *region) {
  drop_uses(region, MOST_USES);
  return timeline || region->uses;
}

static bool touches_bits(const Use *use, size_t offset, size_t bytes) {
  size_t end = offset + bytes < use->end ? offset + bytes : use->end;
  for (size_t i = offset > use->first ? offset : use->first; i < end; i++)
    if (use->bits[i / 8] >> i % 8 & 1)
      return true;
  return false;
}

static void set_bits(Use *use, size_t offset, size_t end) {
  use->first = offset < use->first ? offset : use->first;
  use->end = end > use->end ? end : use->end;
  while (offset < end) {
    size_t count = end - offset < 8 - offset % 8 ? end - offset : 8 - offset % 8;
    use->bits[offset / 8] |= ((1U << count) - 1) << offset % 8;
    offset += count;
  }
}

static bool is_same_work(const Work *work, const Timeline *timeline, const Access *access) {
  return timeline && work->timeline == timeline && work->segment == timeline->segment &&
         work->mode == (access->flags & MODE_BITS) &&
         work->actor.cause.site == access->actor.cause.site;
}

void accord_queues_use_device(Timeline *timeline, const Access *access) {
  Region *region = access->region;
  Use *own = NULL;
  for (Use *use = region->uses; use; use = use->next)
    if (is_same_work(&use->work, timeline, access))
      own = use;
    else if (conflicts(&use->work, timeline, access->flags & MODE_BITS) &&
             touches_bits(use, access->offset, access->bytes))
      report(access, &use->work, timeline);
  if (!timeline)
    return;
  if (!own) {
    own = accord_host_allocate(sizeof *own + region->bytes / 8 + 1);
    *own = (Use){work_of(timeline, access), SIZE_MAX, 0, region->uses};
    region->uses = own;
    if (region->kind == REGION_MANAGED)
      accord_watch(region->address, region->bytes, ACCORD_WATCH_READS | ACCORD_WATCH_WRITES);
  }
  set_bits(own, access->offset, access->offset + access->bytes);
}

void accord_queues_check_deletion(const Timeline *timeline, Region *region,
                                  const AccordCause *cause) {
  const Use *use = region->uses;
  while (use && comes_before(&use->work, timeline))
    use = use->next;
  if (!use)
    return;
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_MISSING_WAIT, accord_cause_place(cause),
                           "%s is deleted from the device while queue %ld may still be using it",
                           accord_region_title(region).text, use->work.timeline->number);
  explain(&finding, &(Access){.actor.cause = *cause, .region = region}, &use->work, timeline);
  accord_session_report(&finding);
}
