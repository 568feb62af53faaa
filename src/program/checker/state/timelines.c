// Advances the queues' vector clocks at each wait.
#include "checker/state/timelines.h"

#include "checker/state/lock.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <sys/param.h>

// Timelines are never freed, so work may point at one for good.
static AccordNode *by_queue;
static Timeline **timelines;
static size_t timeline_count;

static Timeline *add_timeline(const AccordQueue *queue) {
  Timeline *timeline = accord_host_allocate(sizeof *timeline);
  timeline->index = timeline_count++;
  timeline->segment = 1;
  timelines = accord_host_resize(timelines, timeline_count * sizeof *timelines);
  timelines[timeline->index] = timeline;
  accord_tree_insert(&by_queue, &timeline->node, (uintptr_t)queue);
  return timeline;
}

Timeline *accord_timeline_of(const AccordQueue *queue) {
  assert(accord_lock_holds_all());
  if (!queue || queue->number == acc_async_sync)
    return NULL;
  Timeline *timeline = ACCORD_OWNER(accord_tree_find(by_queue, (uintptr_t)queue), Timeline, node);
  if (!timeline)
    timeline = add_timeline(queue);
  timeline->number = queue->number;
  return timeline;
}

static bool is_closed(size_t index, uint64_t segment) {
  return segment < timelines[index]->segment;
}

static void follow(Timeline *timeline, size_t index, uint64_t segment) {
  assert(is_closed(index, segment));
  if (index >= timeline->follow_count) {
    timeline->follows = accord_host_resize(timeline->follows, (index + 1) * sizeof segment);
    while (timeline->follow_count <= index)
      timeline->follows[timeline->follow_count++] = 0;
  }
  timeline->follows[index] = MAX(timeline->follows[index], segment);
}

void accord_timeline_join(Timeline *later, Timeline *earlier) {
  assert(accord_lock_holds_all());
  follow(later, earlier->index, earlier->segment++);
  for (size_t i = 0; i < earlier->follow_count; i++)
    follow(later, i, earlier->follows[i]);
}

void accord_timeline_wait(Timeline *timeline) {
  assert(accord_lock_holds_all());
  timeline->waited = timeline->segment++;
  for (size_t i = 0; i < timeline->follow_count; i++)
    if (timelines[i]->waited < timeline->follows[i])
      timelines[i]->waited = timeline->follows[i];
}
