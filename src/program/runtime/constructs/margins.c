// Keeps the margins of an inferred extent harmless.
//
// Behind a guard that the compiler cannot follow, an extent may reach past the end of its array:
// into memory that is not there, into another mapping, or into data that the host goes on changing.
// The array is one stretch of readable memory around what is sure to be touched, or else around the
// pointer. And what the device has not changed is not written back.
//
// Narrowing loses nothing that a correct program touches: its array is contiguous and includes the
// core, so it cannot go on beyond an unreadable page, or beyond another object's mapping. Writing
// back only the changed bytes loses nothing either, as the rest are what the host sent.
#include "runtime/constructs/margins.h"

#include "abi/machine.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 256 };

typedef struct Stretch {
  char *start, *end;
} Stretch;

static Stretch core_of(const AccordItem *item) {
  assert(item->has_margins && accord_item_has_extent(item));
  if (item->sure_start)
    return (Stretch){item->sure_start, item->sure_end};
  char *nearest = MAX(item->section.start, MIN(item->origin, item->section.end - 1));
  return (Stretch){nearest, nearest + 1};
}

// A section of the same array has its origin no further on than the core.
void accord_margins_avoid_neighbours(AccordPresent *present, AccordItem *item) {
  Stretch core = core_of(item), kept = {item->section.start, item->section.end};
  for (char *next = kept.start; next < kept.end;) {
    const AccordMapping *other = accord_present_overlap(present, next, kept.end);
    if (!other)
      break;
    next = other->end;
    if (other->origin != item->origin && other->end <= core.start)
      kept.start = other->end;
    else if (other->origin != item->origin && other->origin >= core.end && other->start >= core.end)
      kept.end = other->start;
  }
  accord_section_set(&item->section, kept.start, kept.end - kept.start);
}

// The system refuses a bad address where the processor would trap.
static bool are_readable(const int ends[2], char *page, ptrdiff_t step, size_t count) {
  struct iovec bytes[PAGES_AT_ONCE];
  char sink[PAGES_AT_ONCE];
  for (size_t i = 0; i < count; i++)
    bytes[i] = (struct iovec){page + (ptrdiff_t)i * step, 1};
  syscall(SYS_writev, ends[1], bytes, count);
  return read(ends[0], sink, sizeof sink) == (ssize_t)count;
}

// How many of so many pages can be read, from this one on.
static size_t count_readable(char *page, ptrdiff_t step, size_t most) {
  int ends[2];
  if (!most || pipe2(ends, O_CLOEXEC | O_NONBLOCK))
    return most;
  size_t done = 0;
  for (size_t batch = PAGES_AT_ONCE; batch && done < most;) {
    batch = MIN(batch, most - done);
    if (are_readable(ends, page + (ptrdiff_t)done * step, step, batch))
      done += batch;
    else
      batch /= 2;
  }
  close(ends[0]);
  close(ends[1]);
  return done;
}

static char *page_of(char *byte) {
  return byte - (uintptr_t)byte % ACCORD_PAGE_BYTES;
}

// A core that is only the nearest byte may itself be missing, with the array on either side of it.
void accord_margins_keep_readable(AccordItem *item) {
  Stretch core = core_of(item), whole = {item->section.start, item->section.end};
  char *low = page_of(core.start), *high = low;
  if (item->sure_start)
    high = page_of(core.end - 1) + ACCORD_PAGE_BYTES;
  size_t below = (low - page_of(whole.start)) / ACCORD_PAGE_BYTES;
  size_t above = (page_of(whole.end - 1) + ACCORD_PAGE_BYTES - high) / ACCORD_PAGE_BYTES;
  low -= count_readable(low - ACCORD_PAGE_BYTES, -ACCORD_PAGE_BYTES, below) * ACCORD_PAGE_BYTES;
  size_t readable = count_readable(high, ACCORD_PAGE_BYTES, above);
  if (low == high && !readable && above > 1) {
    low = high += ACCORD_PAGE_BYTES;
    readable = count_readable(high, ACCORD_PAGE_BYTES, above - 1);
  }
  high += readable * ACCORD_PAGE_BYTES;
  char *start = MAX(low, whole.start), *end = MIN(high, whole.end);
  accord_section_set(&item->section, start, MAX(start, end) - start);
}

static AccordTransfer download_to(const AccordConstruct *construct, const AccordItem *item,
                                  char *to) {
  size_t bytes = accord_section_span(&item->section);
  return (AccordTransfer){.direction = ACCORD_DOWNLOAD,
                          .to = to,
                          .from = accord_mapping_translate(item->mapping, item->section.start),
                          .bytes = bytes,
                          .rows = 1,
                          .pitch = bytes,
                          .cause = accord_item_request(construct, item).cause};
}

// The device's bytes as they are now, in memory that the caller frees.
static char *fetch(const AccordConstruct *construct, const AccordItem *item) {
  AccordTransfer transfer =
      download_to(construct, item, accord_host_allocate(accord_section_span(&item->section)));
  accord_queue_transfer_unheard(construct->request.queue, &transfer);
  return transfer.to;
}

// The host's own bytes will not do: a margin may hold the stack, or the allocator's records.
void accord_margins_watch(const AccordConstruct *construct, AccordItem *item) {
  assert(item->is_held && !item->snapshot);
  item->snapshot = fetch(construct, item);
}

static void store_changes(char *to, const char *before, const char *after, size_t bytes) {
  for (size_t block = 0; block < bytes; block += ACCORD_CACHE_LINE_BYTES) {
    size_t end = MIN(block + ACCORD_CACHE_LINE_BYTES, bytes);
    if (memcmp(before + block, after + block, end - block) == 0)
      continue;
    for (size_t i = block; i < end; i++)
      if (before[i] != after[i])
        to[i] = after[i];
  }
}

void accord_margins_download(const AccordConstruct *construct, const AccordItem *item) {
  AccordQueue *queue = construct->request.queue;
  AccordTransfer meant = download_to(construct, item, item->section.start);
  ACCORD_EMIT(ACCORD_EVENT_DOWNLOAD_BEGIN, .cause = meant.cause, .device = queue->device,
              .queue = queue, .transfer = &meant);
  char *after = fetch(construct, item);
  store_changes(meant.to, item->snapshot, after, meant.bytes);
  free(after);
  ACCORD_EMIT(ACCORD_EVENT_DOWNLOAD_END, .cause = meant.cause, .device = queue->device,
              .queue = queue, .transfer = &meant);
}

bool accord_margins_swallow(const AccordConstruct *construct, const char *host) {
  for (int i = 0; i < construct->operands.count; i++) {
    const AccordItem *item = &construct->operands.items[i];
    if (item->has_margins && item->action == ACCORD_COPYIN && item->section.start <= host &&
        host < item->section.end)
      return true;
  }
  return false;
}
