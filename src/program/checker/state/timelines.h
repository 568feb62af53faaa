// Which queued work is sure to come before which, by a vector clock for each queue.
//
// Under the checker sim runs all work at once, so the order is judged from the waits alone. A
// queue's work is cut into numbered segments, and a wait for the queue, by the host or by another
// queue, closes the present one. So a wait covers exactly the segments up to some number, and never
// work that is given later. Each queue keeps that number for every queue that it follows, and the
// host keeps one for each queue. A waiter also takes over all that the queue had followed, so
// chains of waits need no search.
//
// Synchronous work has ended before the host goes on. It counts as the host's, with a null
// timeline.
#ifndef ACCORD_CHECKER_STATE_TIMELINES_H
#define ACCORD_CHECKER_STATE_TIMELINES_H

#include "checker/state/access.h"
#include "runtime/device.h"

typedef struct Timeline {
  AccordNode node;
  int64_t number; // of its queue
  size_t index;
  uint64_t segment;        // that new work goes in, from 1
  _Atomic uint64_t waited; // the last that the host knows to have ended
  uint64_t *follows;       // by index: the last segment of each queue that comes before new work
  size_t follow_count;
} Timeline;

enum { MODE_BITS = ACCORD_CHECK_WRITES | ACCORD_CHECK_ATOMIC };

// An access that was queued.
typedef struct Work {
  const Timeline *timeline;
  uint64_t segment;
  Actor actor;
  uint32_t mode;
} Work;

static inline Work work_of(const Timeline *timeline, const Access *access) {
  return (Work){timeline, timeline->segment, access->actor, access->flags & MODE_BITS};
}

static inline bool work_has_ended(const Work *work) {
  return work->segment <= work->timeline->waited;
}

// Whether it is sure to come before new work on a timeline: by the queue's own order, because the
// host has waited for it, or because the timeline has.
static inline bool work_comes_before(const Work *work, const Timeline *timeline) {
  size_t index = work->timeline->index;
  return work->timeline == timeline || work_has_ended(work) ||
         (timeline && index < timeline->follow_count && timeline->follows[index] >= work->segment);
}

// Null for the synchronous queue, and for none.
// Needs: all of the checker's lock.
Timeline *accord_timeline_of(const AccordQueue *queue);
// Makes later work on one queue follow the work so far on another.
// Needs: all of the checker's lock.
// Spoils: the earlier one's segment, which is closed.
void accord_timeline_join(Timeline *later, Timeline *earlier);
// The same for the host.
void accord_timeline_wait(Timeline *timeline);

#endif
