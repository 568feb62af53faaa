// What the checker knows about each piece of device memory, and about its twin on the host.
//
// Locks: kernels and transfers run under sim's lock. Host code holds its thread's share of the
// checker's lock while it looks at regions, and whatever adds or removes one holds all shares. The
// checker's lock comes after the device's.
#ifndef ACCORD_CHECKER_REGION_H
#define ACCORD_CHECKER_REGION_H

#include "abi/check.h"
#include "runtime/device.h"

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

enum { BAD_ON_DEVICE = 1, BAD_ON_HOST = 2, STATE_BITS = 3, STATE_MASK = 7, MOST_WRITERS = 31 };

// Whatever touches memory: the program's code, a directive, or a library.
typedef struct Actor {
  const AccordCheckSite *site;
  AccordCause cause;
  const char *routine, *operand; // of a library
  bool is_on_host;
} Actor;

typedef enum RegionKind {
  REGION_RAW,     // device memory with no host twin
  REGION_MAPPED,  // a mapping's
  REGION_PRIVATE, // a gang's or a lane's, during one launch
  REGION_MANAGED, // a block of the heap that both sides use; sim's lock alone guards these
  REGION_DELETED, // kept to explain a later use of its device address
  REGION_GHOST,   // host memory that a mapping left with bad values
} RegionKind;

typedef struct Region {
  RegionKind kind;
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
  bool is_reported;                 // as having outlived its host memory
  int device_index;
  char *host_start;
  const AccordMapping *mapping;
  const AccordCheckSite *declaration; // of private memory
  const AccordCheckSite *lost_store;  // of a scalar's ghost: where a construct set its own copy
  const AccordCheckSite *freed_by;    // of a mapping that has outlived its host memory
  AccordCause made, ended, uploaded, downloaded, attached, lost;
  AccordCause idle_upload, idle_download; // clauses that moved nothing, as the data was present
  struct {
    const AccordCheckSite *site;
    AccordCause made;
  } unset_source; // where unset bytes were copied from
  Actor *writers;
  _Atomic uint32_t writer_count;
  AccordNode by_address, by_host;
} Region;

static inline State state_of(uint8_t mark) {
  return mark & STATE_MASK;
}

void accord_lock_share(void);
void accord_unlock_share(void);
void accord_lock_all(void);
void accord_unlock_all(void);

// ---- These need all of the lock, but for private and managed regions ----

// All its bytes are unset. Deleted regions in its way are forgotten.
Region *accord_region_add(RegionKind kind, char *address, size_t bytes, const AccordCause *cause);
void accord_region_move(Region *region, char *address);
void accord_region_add_twin(Region *region, char *host, int device_index);
// For host bytes that have no mapping to leave one. It replaces the ghosts in its way.
Region *accord_region_add_ghost(char *host, size_t bytes, State state, const AccordCause *cause);
// Moves what is known of the twin to a ghost of its own.
void accord_region_leave_ghost(Region *region);
// Keeps only what explains a use of the address.
void accord_region_delete(Region *region, const AccordCause *cause);
void accord_region_remove(Region *region);

// ---- These need a share, or sim's lock ----

// The first region of a kind that holds any of these device bytes.
Region *accord_region_overlap(RegionKind kind, const char *start, size_t bytes);
// The live region that holds this device byte.
Region *accord_region_at(const char *address);
// The live or deleted region closest to a device address, if one is within `reach`.
Region *accord_region_near(const char *address, size_t reach);
// Visits the mappings and ghosts that hold any of these host bytes. The visitor may remove its own.
typedef void RegionVisitor(Region *region, size_t offset, size_t bytes, void *context);
size_t accord_region_each_twin(const char *start, size_t bytes, RegionVisitor *visit,
                               void *context);
// The actor's part of a mark; 0 if the region has had too many.
uint8_t accord_region_writer(Region *region, const Actor *actor);
const Actor *accord_region_writer_at(const Region *region, size_t offset);

// Makes host code call the checker for the pages of these bytes.
void accord_watch(const void *start, size_t bytes, uint8_t bits);
// The opposite, for the pages that lie wholly within them.
void accord_unwatch(const void *start, size_t bytes, uint8_t bits);
bool accord_is_watched(const void *start, size_t bytes, uint8_t bits);
// Whether more than one device has held a mapping.
bool accord_region_has_many_devices(void);

bool accord_is_junk(const char *bytes, size_t count);

#endif
