// Compares each access with the queued work that may still be running.
#include "checker/rules/waits.h"

#include "checker/output/session.h"
#include "checker/state/managed.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"
#include "checker/words/names.h"
#include "checker/words/opening.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"

#include <assert.h>

_Thread_local const AccordSite *accord_closing_site;

// ---- Reporting ----

static void note_work(AccordFinding *finding, const Work *work) {
  const char *verb = accord_verb(work->mode & ACCORD_CHECK_WRITES);
  accord_note_cause(finding, &work->actor.cause,
                    "this %s on queue %ld %s it, and nothing has waited for it",
                    work->actor.site ? "construct" : "work", work->timeline->number, verb);
  accord_note_place(finding, accord_source_place(work->actor.site), "it %s `%s` here", verb,
                    accord_actor_name(&work->actor, &(AccordHistory){0}));
}

static bool is_end_of_data_construct(const AccordSite *site) {
  return site && site == accord_closing_site && site->kind == ACCORD_SITE_DATA;
}

// A queued directive takes a clause where it starts. The host must wait where the access happens.
static void explain(AccordFinding *finding, const Incident *incident, const Work *work,
                    const Timeline *timeline) {
  assert(work->timeline != timeline);
  const AccordCause *cause = &incident->access.actor.cause;
  AccordPlace directive = accord_cause_place(cause), moment = directive;
  note_work(finding, work);
  if (is_end_of_data_construct(cause->site)) {
    moment.line = cause->site->end_line;
    accord_finding_note(finding, moment, "this happens where the region ends");
  }
  if (!moment.file)
    moment = finding->place;
  if (timeline)
    accord_finding_help(finding, "add `wait(%ld)` to the directive at %s, which is on queue %ld",
                        work->timeline->number, accord_phrase_place(directive).text,
                        timeline->number);
  else
    accord_finding_help(finding, "put `%s wait(%ld)` before %s", accord_incident_sentinel(incident),
                        work->timeline->number, accord_phrase_place(moment).text);
}

static __attribute__((noinline)) void report(const Access *access, const Work *work,
                                             const Timeline *timeline) {
  if (!accord_access_is_news(access, ACCORD_FINDING_MISSING_WAIT))
    return;
  Incident incident = accord_incident_of(access);
  AccordPhrase rest = accord_phrase(" while queue %ld may still be %s it", work->timeline->number,
                                    work->mode & ACCORD_CHECK_WRITES ? "writing" : "reading");
  AccordFinding finding =
      accord_incident_finding(&incident, ACCORD_FINDING_MISSING_WAIT, rest.text);
  explain(&finding, &incident, work, timeline);
  accord_session_report(&finding);
}

// ---- Judging ----

static bool conflicts(const Work *work, const Timeline *timeline, uint32_t mode) {
  return (work->mode | mode) & ACCORD_CHECK_WRITES && !(work->mode & mode & ACCORD_CHECK_ATOMIC) &&
         !work_comes_before(work, timeline);
}

bool accord_waits_check_host(const Timeline *timeline, const Access *access) {
  for (size_t i = accord_host_uses.count; i--;) {
    const HostUse *use = &accord_host_uses.list[i];
    if (host_use_touches(use, access->address, access->bytes) &&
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

static bool is_same_work(const Work *work, const Timeline *timeline, const Access *access) {
  return timeline && work->timeline == timeline && work->segment == timeline->segment &&
         work->mode == (access->flags & MODE_BITS) &&
         work->actor.cause.site == access->actor.cause.site;
}

void accord_waits_use_device(Timeline *timeline, const Access *access) {
  Shadow *shadow = access->shadow;
  Use *own = NULL;
  for (Use *use = shadow->uses; use; use = use->next)
    if (is_same_work(&use->work, timeline, access))
      own = use;
    else if (conflicts(&use->work, timeline, access->flags & MODE_BITS) &&
             use_touches(use, access->offset, access->bytes))
      report(access, &use->work, timeline);
  if (!timeline)
    return;
  if (!own) {
    own = accord_uses_add(&shadow->uses, work_of(timeline, access), shadow->bytes);
    if (shadow->kind == SHADOW_MANAGED)
      accord_watch(shadow->address, shadow->bytes, WATCH_BOTH);
  }
  use_add_bytes(own, access->offset, access->offset + access->bytes);
}

void accord_waits_check_deletion(const Timeline *timeline, Shadow *shadow,
                                 const AccordCause *cause) {
  const Use *use = shadow->uses;
  while (use && work_comes_before(&use->work, timeline))
    use = use->next;
  if (!use)
    return;
  Incident incident = accord_incident_of(&(Access){.actor.cause = *cause, .shadow = shadow});
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_MISSING_WAIT, accord_cause_place(cause),
                           "%s is deleted from the device while queue %ld may still be using it",
                           accord_history_title(&incident.memory).text, use->work.timeline->number);
  explain(&finding, &incident, &use->work, timeline);
  accord_session_report(&finding);
}

// Managed memory has one copy, so the host's access is like one of a synchronous kernel.
static void check_managed(Access access) {
  Shadow *shadow = access.shadow = accord_shadow_overlap(SHADOW_MANAGED, access.address, 1);
  if (!shadow || !accord_uses_concern(&shadow->uses, NULL))
    return;
  access.offset = access.address - shadow->address;
  accord_waits_use_device(NULL, &access);
}

static bool is_page_in_use(const char *page) {
  const char *end = page + WATCH_PAGE;
  Shadow *shadow;
  for (const char *next = page;
       next < end && (shadow = accord_shadow_overlap(SHADOW_MANAGED, next, end - next));
       next = shadow->address + shadow->bytes)
    if (accord_uses_concern(&shadow->uses, NULL))
      return true;
  return false;
}

bool accord_waits_check_managed(const Access *access) {
  AccordDevice *device = accord_managed_device;
  if (!device || !accord_heap_is_managed(access->address))
    return false;
  accord_device_lock(device);
  check_managed(*access);
  bool is_in_use = is_page_in_use(watch_page_of(access->address));
  accord_device_unlock(device);
  return is_in_use;
}

void accord_waits_check_managed_release(const Access *access) {
  assert(access->is_release);
  AccordDevice *device = accord_managed_device;
  if (!device)
    return;
  accord_device_lock(device);
  check_managed(*access);
  accord_launch_drop_shadows(SHADOW_MANAGED, access->address, access->bytes);
  accord_device_unlock(device);
}
