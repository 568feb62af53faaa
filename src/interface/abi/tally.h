// The memory in which gangs combine atomic updates. back/atomics uses it, and the runtime provides
// it. As in abi.h, a change that an old object would notice needs a new ACCORD_ABI_VERSION.
#ifndef ACCORD_ABI_TALLY_H
#define ACCORD_ABI_TALLY_H

#include "abi/abi.h"

enum { ACCORD_MOST_TALLIES = 32 }; // in one kernel

// ---- On a GPU ----

enum {
  // Of the 48 KiB of shared memory that a gang may declare.
  ACCORD_TABLE_ROOM = 44 << 10,
  // With so many copies of a table, few lanes share a slot, and none of one warp share a bank.
  ACCORD_MOST_TABLE_SHIFT = 7,
  ACCORD_TABLE_ALIGNMENT = 8, // of both ends of a stretch: the widest element
};

// Slots in a gang's shared memory for a stretch of device memory. Each element has 2^shift of them,
// side by side.
typedef struct AccordTable {
  char *start;
  int64_t bytes;  // of the stretch
  int32_t offset; // of the first slot, within the room
  int32_t shift;
} AccordTable;

// ---- On the CPU ----

enum { ACCORD_DIRECTORY_ENTRIES = 1 << 16 };

// A thread's slots for one page. Its place in a directory is the low bits of the page's number.
typedef struct AccordPageEntry {
  uintptr_t page; // its address, or 0
  char *origin;   // added to an address in the page, it gives the slot
} AccordPageEntry;

// Combines a page of slots into the page, without atomics. The slots are spent.
typedef void AccordMerge(void *page, void *slots);

#pragma GCC visibility push(default)

// What a pointer in device memory is attached to, or null.
void *accord_attached_target(AccordConstruct *construct, const void *holder);
// Each table comes with the start of its target, and the bytes from there or else -1. This gives it
// a stretch, which may be empty, and a part of the room. Returns whether any is not empty.
// `hides_gangs` is the kernel's ACCORD_KERNEL_HIDES_GANGS.
int32_t accord_fit_tables(AccordConstruct *construct, AccordTable *tables, int32_t count,
                          int32_t room, int32_t hides_gangs);

// Whether nothing but this thread can update memory atomically until its kernel ends. The kernel
// says whether it has updates that it cannot combine.
int32_t accord_is_alone(int32_t contends);
// This thread's directory for one tally of the running kernel. Slots start as `identity`, which
// repeats in its 8 bytes, and are merged when all gangs have ended.
AccordPageEntry *accord_open_directory(int32_t tally, uint64_t identity, AccordMerge *merge);
// For an update that has found no slot. The page may get some.
void accord_note_miss(AccordPageEntry *entries, const void *address);

#pragma GCC visibility pop

#endif
