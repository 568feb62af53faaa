// What queued work that may still be running touches, on the device and on the host. When there is
// too much to keep, the oldest is dropped, which may hide a missing wait but invents none.
#ifndef ACCORD_CHECKER_STATE_USES_H
#define ACCORD_CHECKER_STATE_USES_H

#include "checker/state/timelines.h"

#include <sys/param.h>

// ---- On the device. These need sim's lock ----

// The bytes of a shadow that one construct or transfer reads, or writes. A list has the newest
// first.
typedef struct Use {
  Work work;
  size_t first, end;
  struct Use *next;
  uint8_t bits[];
} Use;

static inline bool use_touches(const Use *use, size_t offset, size_t bytes) {
  size_t end = MIN(offset + bytes, use->end);
  for (size_t i = MAX(offset, use->first); i < end; i++)
    if (use->bits[i / 8] >> i % 8 & 1)
      return true;
  return false;
}

static inline void use_add_bytes(Use *use, size_t offset, size_t end) {
  use->first = MIN(offset, use->first);
  use->end = MAX(end, use->end);
  while (offset < end) {
    size_t count = MIN(end - offset, 8 - offset % 8);
    use->bits[offset / 8] |= ((1U << count) - 1) << offset % 8;
    offset += count;
  }
}

// Adds a use of none of a shadow's bytes so far.
Use *accord_uses_add(Use **uses, Work work, size_t bytes);
// Whether an access on this timeline has to be noted in the list, or compared with it.
// Spoils: the uses that have ended, and the oldest of a long list.
bool accord_uses_concern(Use **uses, const Timeline *timeline);
void accord_uses_forget(Use **uses);

// ---- On the host. Reading needs a share of the checker's lock, and changing needs all ----

enum { MOST_HOST_USES = 256 };

// The host's side of a transfer.
typedef struct HostUse {
  Work work;
  const char *start;
  size_t bytes, rows, pitch;
} HostUse;

typedef struct HostUses {
  size_t count;
  HostUse list[MOST_HOST_USES]; // oldest first
} HostUses;

extern __attribute__((visibility("hidden"))) HostUses accord_host_uses;

static inline bool host_use_touches(const HostUse *use, const char *start, size_t bytes) {
  if (start + bytes <= use->start)
    return false;
  size_t row = use->rows > 1 ? (size_t)(start + bytes - 1 - use->start) / use->pitch : 0;
  return start < use->start + MIN(row, use->rows - 1) * use->pitch + use->bytes;
}

// Notes a transfer whose first row is the access, and watches its pages.
void accord_host_uses_add(const Timeline *timeline, const Access *access, size_t rows,
                          size_t pitch);
void accord_host_uses_drop_ended(void);
// Drops those that touch these bytes.
void accord_host_uses_forget(const char *start, size_t bytes);

#endif
