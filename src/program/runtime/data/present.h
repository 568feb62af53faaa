// The present table: which host memory has a copy on a device, and for how long.
// Everything here needs the device's lock, even a search, which updates the caches.
#ifndef ACCORD_RUNTIME_DATA_PRESENT_H
#define ACCORD_RUNTIME_DATA_PRESENT_H

#include "runtime/memory/pool.h"

typedef enum AccordCounter { ACCORD_STRUCTURED, ACCORD_DYNAMIC } AccordCounter;

// A range of host memory with a device copy. The ranges of a table never overlap.
typedef struct AccordMapping {
  char *start, *end;
  char *address; // of `start` on the device
  char *origin;  // where subscript 0 is on the host, which may be outside the range
  int64_t counts[2];
  uint64_t serial;           // mappings are numbered from 1 as they are made; 0 in a spare record
  AccordCause cause;         // that made it
  AccordBlock *block;        // null under acc_map_data
  struct AccordJoint *joint; // that the copy lies in, if it has been moved there
  // The program has been told the copy's address. It may then leave only for one construct.
  bool is_lent;
  char *home; // meanwhile, where it goes back to
  struct AccordJoint *home_joint;
  bool holds_device_pointer; // a kernel has set a pointer variable in it
  AccordNode *attachments;   // by host address
  bool has_had_attachments;
  bool has_been_queued; // an asynchronous directive has used it
  // The queue that fills it, and how much of that queue's work must end for it to be full.
  struct AccordQueue *filler;
  uint64_t filled_at;
  void *checker_state; // the checker's; null at first
  AccordNode by_host, by_address, by_origin;
  struct AccordMapping *next_spare;
} AccordMapping;

// A pointer or descriptor in a mapping whose device copy holds a device address.
typedef struct AccordAttachment {
  AccordNode node; // its key is the holder's host address
  size_t bytes;
  int64_t count;
  AccordCause cause;
  char *image[]; // the device's copy, whose first word is the address
} AccordAttachment;

// A mapping that has ended, kept to explain what goes wrong afterwards.
typedef struct AccordPastMapping {
  AccordMapping mapping;
  AccordCause remover;
} AccordPastMapping;

enum { ACCORD_CACHED_MAPPINGS = 256, ACCORD_PAST_MAPPINGS = 64 };

typedef struct AccordPresent {
  AccordNode *by_host, *by_address;
  AccordNode *by_origin; // only the mappings whose origin is outside them
  size_t count;
  bool has_device_pointers; // some mapping holds one, or has done
  uint64_t made_count, past_count;
  AccordMapping *spare; // records are reused, never freed, so that the cache may be out of date
  AccordMapping *cache[ACCORD_CACHED_MAPPINGS];
  struct AccordGap {
    uintptr_t start, bytes;
  } gaps[2]; // ranges lately found empty; most are the stack, where most pointers are kept
  AccordPastMapping past[ACCORD_PAST_MAPPINGS];
} AccordPresent;

static inline bool accord_mapping_holds(const AccordMapping *mapping, const char *start,
                                        const char *end) {
  return mapping->start <= start && end <= mapping->end;
}

// Works for host addresses outside the range too.
static inline char *accord_mapping_translate(const AccordMapping *mapping, const void *host) {
  return mapping->address + ((const char *)host - mapping->start);
}

static inline char *accord_mapping_host(const AccordMapping *mapping, const void *address) {
  return mapping->start + ((const char *)address - mapping->address);
}

static inline bool accord_mapping_is_unused(const AccordMapping *mapping) {
  return !mapping->counts[ACCORD_STRUCTURED] && !mapping->counts[ACCORD_DYNAMIC];
}

// The mapping that holds this byte.
AccordMapping *accord_present_find(AccordPresent *present, const void *host);
// The first mapping that holds any of these bytes.
AccordMapping *accord_present_overlap(AccordPresent *present, const char *start, const char *end);
// The one after a mapping on the host; after null, the first.
AccordMapping *accord_present_next(AccordPresent *present, const AccordMapping *mapping);
// The mapping of a section that was taken from this origin and does not include it.
AccordMapping *accord_present_with_origin(AccordPresent *present, const void *origin);
// The mapping that a pointer is meant for: it may point into it, just past it, or at its origin.
AccordMapping *accord_present_for_pointer(AccordPresent *present, const void *pointer);
// The mapping whose device copy holds this byte.
AccordMapping *accord_present_at_address(AccordPresent *present, const void *address);
// The latest ended mapping that held this byte, on the host or on the device.
const AccordPastMapping *accord_present_past(const AccordPresent *present, const void *byte);

// Copies the model into the table.
// Needs: a range that overlaps no mapping.
AccordMapping *accord_present_insert(AccordPresent *present, const AccordMapping *model);
void accord_present_readdress(AccordPresent *present, AccordMapping *mapping, char *address);
// Keeps the mapping among the past ones.
// Needs: no attachments, and a copy that is not away from its home.
// Spoils: the record, which is left empty and may become the next mapping.
void accord_present_remove(AccordPresent *present, AccordMapping *mapping,
                           const AccordCause *remover);

#endif
