// A shadow is what the checker knows about one piece of sim's memory, and about its twin on the
// host. lock.h has the rules for locks.
#ifndef ACCORD_CHECKER_STATE_SHADOW_H
#define ACCORD_CHECKER_STATE_SHADOW_H

#include "checker/state/access.h"
#include "checker/state/fate.h"

// The low bits of each byte's mark. The rest is the number of its last writer.
typedef enum State {
  STATE_SHARED = 0,       // the snapshot is the device's value; if the host's differs, it is newer
  STATE_UNSET = 1,        // nothing has written it on the device
  STATE_DEVICE_NEWER = 2, // the snapshot is what the host had when the device wrote
  STATE_JUNK = 3,         // unset, and copied over the host's
  STATE_ATTACHED = 4,     // the snapshot is the host's pointer, and the device has its own
  STATE_REVERTED = 6,     // a download replaced the host's value with an older one
  STATE_LOST = 7,         // an upload replaced the device's value with an older one
} State;

// The states are numbered so that one bit says whether a side's read needs a closer look.
enum { BAD_ON_DEVICE = 1, BAD_ON_HOST = 2, STATE_BITS = 3, STATE_MASK = 7, MOST_WRITERS = 31 };

// Long accesses and transfers are judged this many bytes at a time.
enum { VALUE_UNIT = 8 };

typedef enum ShadowKind {
  SHADOW_RAW,     // device memory with no host twin
  SHADOW_MAPPED,  // a mapping's
  SHADOW_PRIVATE, // a gang's or a lane's, during one launch
  SHADOW_MANAGED, // a block of the heap that both sides use
  SHADOW_DELETED, // kept to explain a later use of its device address
  SHADOW_GHOST,   // host memory that a mapping left with bad values
} ShadowKind;

struct Shadow {
  ShadowKind kind;
  char *address; // on the device
  char *host;    // null without a twin, and once that is freed
  size_t bytes;
  uint8_t *marks; // one for each byte
  char *snapshot;

  // These hold during the launch numbered `launch`.
  uint64_t launch;
  bool is_written, has_raced, is_watched_by_queues;
  uint32_t depth;   // loops and gangs outside this depth each have their own instance
  uint32_t *chunks; // when each was last scanned, and with what result
  size_t clean_chunks;
  struct Cells *cells;
  struct Use *uses;

  bool has_values;                  // something has been written or uploaded
  bool is_consumed;                 // the device has read what it wrote
  bool is_watched, is_watched_ever; // the host's reads are, or have been
  int device_number;
  char *host_start;
  const AccordMapping *mapping;
  Fate fate;
  const AccordCheckSite *declaration; // of private memory
  const AccordCheckSite *lost_store;  // of a scalar's ghost: where a construct set its own copy
  AccordCause made, ended, uploaded, downloaded, attached, lost;
  AccordCause idle_upload, idle_download; // clauses that moved nothing, as the data was present
  struct {
    const AccordCheckSite *site;
    AccordCause made;
  } unset_source; // where unset bytes were copied from
  Actor *writers;
  _Atomic uint32_t writer_count;
  AccordNode by_address, by_host;
};

static inline State state_of(uint8_t mark) {
  return mark & STATE_MASK;
}

// The bits that any of these marks has.
static inline uint8_t shadow_states(const Shadow *shadow, size_t offset, size_t bytes) {
  uint8_t states = 0;
  for (size_t i = 0; i < bytes; i++)
    states |= shadow->marks[offset + i];
  return states;
}

// Null for a mapping that the checker does not follow.
// Needs: a mapping of sim's.
static inline Shadow *shadow_of(const AccordMapping *mapping) {
  char *fate = (char *)fate_of(mapping);
  return fate ? (Shadow *)(fate - offsetof(Shadow, fate)) : NULL;
}

// ---- These need all of the checker's lock; for private and managed shadows, only sim's ----

// All its bytes are unset.
// Needs: a kind that is neither deleted nor a ghost.
// Spoils: the deleted shadows in its way.
Shadow *accord_shadow_add(ShadowKind kind, char *address, size_t bytes, const AccordCause *cause);
// Adds the shadow of a mapping, with its twin.
// Needs: a mapping that has none.
// Spoils: the deleted shadows in its way.
Shadow *accord_shadow_add_mapping(AccordMapping *mapping, int device_number);
// Needs: a mapping's shadow.
// Spoils: the deleted shadows in its way.
void accord_shadow_move(Shadow *shadow, char *address);
// For host bytes that have no mapping to leave one.
// Spoils: the ghosts in its way.
Shadow *accord_shadow_add_ghost(char *host, size_t bytes, State state, const AccordCause *cause);
// Moves what is known of the twin to a ghost of its own.
// Needs: a mapping's shadow, whose twin is still there.
// Spoils: the ghosts in its way, and the shadow for anything but the next two.
void accord_shadow_leave_ghost(Shadow *shadow);
// Keeps only what explains a use of the address.
// Needs: a raw shadow or a mapping's.
// Spoils: one of the oldest deleted shadows, if there are many.
void accord_shadow_delete(Shadow *shadow, const AccordCause *cause);
// Needs: no site that remembers it.
void accord_shadow_remove(Shadow *shadow);

// ---- These need a share, or sim's lock ----

// The first shadow of a kind that holds any of these device bytes.
Shadow *accord_shadow_overlap(ShadowKind kind, const char *start, size_t bytes);
// The raw or mapped shadow that holds this device byte.
Shadow *accord_shadow_at(const char *address);
// The raw, mapped or deleted shadow closest to a device address, if one is within `reach`.
Shadow *accord_shadow_near(const char *address, size_t reach);
// Visits the mappings and ghosts that hold any of these host bytes, and counts them. The visitor
// may be null, and may remove its own shadow.
typedef void ShadowVisitor(Shadow *shadow, size_t offset, size_t bytes, void *context);
size_t accord_shadow_each_twin(const char *start, size_t bytes, ShadowVisitor *visit,
                               void *context);
// The last mapping's shadow among those.
Shadow *accord_shadow_mapped_from(const char *start, size_t bytes);
// Whether a device other than the first has held a mapping.
bool accord_shadow_has_many_devices(void);
// Makes the host's reads of the twin reach the checker.
void accord_shadow_watch(Shadow *shadow);
// The actor's part of a mark; 0 if the shadow has had too many.
uint8_t accord_shadow_writer(Shadow *shadow, const Actor *actor);
const Actor *accord_shadow_writer_at(const Shadow *shadow, size_t offset);

// Whether the bytes are what the checker fills new memory with.
bool accord_is_junk(const char *bytes, size_t count);

#endif
