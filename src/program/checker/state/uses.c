// Keeps the lists of what queued work touches, and keeps them short.
#include "checker/state/uses.h"

#include "checker/state/lock.h"
#include "checker/state/watch.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_USES = 32 };

HostUses accord_host_uses;

Use *accord_uses_add(Use **uses, Work work, size_t bytes) {
  Use *use = accord_host_allocate(sizeof *use + bytes / 8 + 1);
  *use = (Use){.work = work, .first = SIZE_MAX, .next = *uses};
  return *uses = use;
}

static void keep_newest(Use **link, size_t most) {
  while (*link) {
    Use *use = *link;
    if (most && !work_has_ended(&use->work)) {
      most--;
      link = &use->next;
    } else {
      *link = use->next;
      free(use);
    }
  }
}

bool accord_uses_concern(Use **uses, const Timeline *timeline) {
  keep_newest(uses, MOST_USES);
  return timeline || *uses;
}

void accord_uses_forget(Use **uses) {
  keep_newest(uses, 0);
}

// A later use on the same queue ends no sooner, so it can stand for both.
static bool supersedes(const HostUse *later, const HostUse *earlier) {
  return later->start == earlier->start && later->bytes == earlier->bytes &&
         later->rows == earlier->rows && later->work.timeline == earlier->work.timeline &&
         later->work.mode == earlier->work.mode;
}

static HostUse *slot_for(const HostUse *use) {
  HostUses *uses = &accord_host_uses;
  for (size_t i = 0; i < uses->count; i++)
    if (supersedes(use, &uses->list[i]))
      return &uses->list[i];
  if (uses->count == MOST_HOST_USES)
    memmove(uses->list, uses->list + 1, --uses->count * sizeof *use);
  return &uses->list[uses->count++];
}

void accord_host_uses_add(const Timeline *timeline, const Access *access, size_t rows,
                          size_t pitch) {
  assert(accord_lock_holds_all());
  HostUse use = {work_of(timeline, access), access->address, access->bytes, rows, pitch};
  *slot_for(&use) = use;
  accord_watch(use.start, (rows - 1) * pitch + use.bytes,
               access_writes(access) ? WATCH_BOTH : ACCORD_WATCH_WRITES);
}

void accord_host_uses_drop_ended(void) {
  assert(accord_lock_holds_all());
  HostUses *uses = &accord_host_uses;
  size_t kept = 0;
  for (size_t i = 0; i < uses->count; i++)
    if (!work_has_ended(&uses->list[i].work))
      uses->list[kept++] = uses->list[i];
  uses->count = kept;
}

void accord_host_uses_forget(const char *start, size_t bytes) {
  assert(accord_lock_holds_all());
  HostUses *uses = &accord_host_uses;
  size_t kept = 0;
  for (size_t i = 0; i < uses->count; i++)
    if (!host_use_touches(&uses->list[i], start, bytes))
      uses->list[kept++] = uses->list[i];
  uses->count = kept;
}
