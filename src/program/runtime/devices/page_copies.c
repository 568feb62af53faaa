// Gives CPU threads their own copies of the pages that they update atomically.
//
// A thread has a directory for each tally of the running kernel. A page gets slots there once it
// has had enough updates to pay for them, so a few scattered updates cost no more than their
// atomics. Those go on without slots also where a directory's entry is taken, or the threads' share
// of memory is spent. The slots are kept for later kernels.
//
// When all gangs have ended, the slots are merged into their pages without atomics. One thread
// merges all copies of a page. So it takes that no other kernel is running, as does a thread that
// is told that it is alone. Both are offered only while one thread of the program has launched
// kernels on the host's memory. The first launch of a second one ends that for good, and waits
// for a kernel that has relied on it:
//
// - A kernel sets `is_relied_on`, and then relies on it only if it finds one launcher.
// - A new launcher counts itself, and then waits while it finds `is_relied_on`.
//
// All four accesses are sequentially consistent, so at least one side sees the other.
#include "runtime/devices/page_copies.h"

#include "abi/machine.h"
#include "abi/tally.h"
#include "runtime/devices/cpu.h"
#include "runtime/devices/threads.h"
#include "runtime/explanations/fail.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
  // Filling and merging a page costs about as much as so many atomic updates.
  MISSES_FOR_SLOTS = 32,
  SHARE_OF_MEMORY_FOR_SLOTS = 16,
  // Waking the threads costs about as much as merging so many pages.
  MOST_PAGES_FOR_ONE_THREAD = 16,
  PAGES_IN_A_RUN = 64,   // that one thread merges
  CHUNK_BYTES = 2 << 20, // a huge page, so that scattered updates find their slots in the TLB
};

typedef struct Directory {
  AccordPageEntry entries[ACCORD_DIRECTORY_ENTRIES]; // first, since kernels get their address
  uint8_t misses[ACCORD_DIRECTORY_ENTRIES];
  uint16_t used[ACCORD_DIRECTORY_ENTRIES]; // the entries that have misses
  size_t used_count;
  uint64_t identity;
  AccordMerge *merge;
} Directory;
_Static_assert(ACCORD_DIRECTORY_ENTRIES - 1 <= UINT16_MAX, "`used` holds an entry's number");

// What one thread of a launch has.
typedef struct Owner {
  Directory *directories[ACCORD_MOST_TALLIES];
  int directory_count; // the running kernel uses none beyond
  char **chunks;
  size_t chunk_count;
  size_t page_count, most_pages; // of slots, which fill the chunks from the first
} Owner;

static _Atomic int launchers;
static _Atomic bool is_relied_on;

// These are the sole launcher's, and its threads'.
static Owner **owners;
static int owner_count, running_count;
static _Atomic bool kernel_contends;

static _Thread_local struct {
  Owner *owner; // null outside a launch that may have copies
  bool is_alone;
  bool has_launched;
} own;

// ---- What kernels call ----

static bool rely_on_sole_launcher(void) {
  if (!own.owner)
    return false;
  if (!is_relied_on)
    is_relied_on = true;
  return launchers == 1;
}

int32_t accord_is_alone(int32_t contends) {
  if (contends && own.owner && !kernel_contends)
    kernel_contends = true;
  return own.is_alone && rely_on_sole_launcher();
}

static Directory no_directory; // which stays empty

AccordPageEntry *accord_open_directory(int32_t tally, uint64_t identity, AccordMerge *merge) {
  if (own.is_alone || !rely_on_sole_launcher())
    return no_directory.entries;
  Directory **directory = &own.owner->directories[tally];
  if (!*directory)
    *directory = calloc(1, sizeof **directory);
  if (!*directory)
    return no_directory.entries;
  (*directory)->identity = identity;
  (*directory)->merge = merge;
  own.owner->directory_count = MAX(own.owner->directory_count, tally + 1);
  return (*directory)->entries;
}

static void add_chunk(Owner *owner) {
  char *chunk = aligned_alloc(CHUNK_BYTES, CHUNK_BYTES);
  if (!chunk)
    return;
  madvise(chunk, CHUNK_BYTES, MADV_HUGEPAGE);
  owner->chunks =
      accord_host_resize((void *)owner->chunks, (owner->chunk_count + 1) * sizeof chunk);
  owner->chunks[owner->chunk_count++] = chunk;
}

// Null if there is no more memory for them.
static uint64_t *take_slots(Owner *owner) {
  size_t offset = owner->page_count * ACCORD_PAGE_BYTES, chunk = offset / CHUNK_BYTES;
  if (chunk == owner->chunk_count && owner->page_count < owner->most_pages)
    add_chunk(owner);
  if (chunk == owner->chunk_count)
    return NULL;
  owner->page_count++;
  return (uint64_t *)(owner->chunks[chunk] + offset % CHUNK_BYTES);
}

void accord_note_miss(AccordPageEntry *entries, const void *address) {
  Directory *directory = (Directory *)entries;
  uintptr_t page = (uintptr_t)address & -(uintptr_t)ACCORD_PAGE_BYTES;
  size_t number = (page >> ACCORD_PAGE_BITS) % ACCORD_DIRECTORY_ENTRIES;
  if (directory == &no_directory || directory->misses[number] == MISSES_FOR_SLOTS)
    return;
  if (!directory->misses[number])
    directory->used[directory->used_count++] = (uint16_t)number;
  uint64_t *slots = ++directory->misses[number] == MISSES_FOR_SLOTS ? take_slots(own.owner) : NULL;
  if (!slots)
    return;
  uint64_t identity = directory->identity;
  for (size_t i = 0; i < ACCORD_PAGE_BYTES / sizeof *slots; i++)
    slots[i] = identity;
  entries[number] = (AccordPageEntry){page, (char *)slots - page};
}

// ---- A launch ----

static void forget_reliance(void) {
  is_relied_on = false;
}

// The kernel that a child of a fork would wait for is its parent's.
static void survive_forks(void) {
  pthread_atfork(NULL, NULL, forget_reliance);
}

static void count_launcher(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, survive_forks);
  own.has_launched = true;
  launchers++;
}

static void add_owners(int count) {
  owners = accord_host_resize((void *)owners, count * sizeof *owners);
  for (; owner_count < count; owner_count++)
    owners[owner_count] = accord_host_allocate(sizeof(Owner));
  size_t pages = accord_host_memory() / SHARE_OF_MEMORY_FOR_SLOTS / ACCORD_PAGE_BYTES;
  for (int i = 0; i < count; i++)
    owners[i]->most_pages = pages / count;
}

bool accord_copies_begin(int threads) {
  if (!own.has_launched)
    count_launcher();
  if (launchers > 1) {
    while (is_relied_on)
      sched_yield();
    return false;
  }
  if (threads > owner_count)
    add_owners(threads);
  running_count = threads;
  return true;
}

void accord_copies_enter(int thread, int threads) {
  own.owner = owners[thread];
  own.is_alone = threads == 1;
}

void accord_copies_leave(void) {
  own.owner = NULL;
}

static void merge_directory(const Directory *directory, int thread, int threads) {
  for (size_t i = 0; directory && i < directory->used_count; i++) {
    const AccordPageEntry *entry = &directory->entries[directory->used[i]];
    if (entry->page && (int)(directory->used[i] / PAGES_IN_A_RUN % threads) == thread)
      directory->merge((void *)entry->page, entry->origin + entry->page);
  }
}

static void merge_share(int thread, int threads, void *context) {
  (void)context;
  for (int i = 0; i < running_count; i++)
    for (int tally = 0; tally < owners[i]->directory_count; tally++)
      merge_directory(owners[i]->directories[tally], thread, threads);
}

static void clear_directory(Directory *directory) {
  while (directory && directory->used_count) {
    size_t number = directory->used[--directory->used_count];
    directory->entries[number] = (AccordPageEntry){0};
    directory->misses[number] = 0;
  }
}

static void clear_owner(Owner *owner) {
  while (owner->directory_count)
    clear_directory(owner->directories[--owner->directory_count]);
  owner->page_count = 0;
}

static void merge_all(void) {
  size_t pages = 0;
  for (int i = 0; i < running_count; i++)
    pages += owners[i]->page_count;
  accord_threads_run(pages > MOST_PAGES_FOR_ONE_THREAD ? running_count : 1, merge_share, NULL);
  for (int i = 0; i < running_count; i++)
    clear_owner(owners[i]);
}

bool accord_copies_end(void) {
  if (is_relied_on) {
    merge_all();
    is_relied_on = false;
  }
  return kernel_contends && atomic_exchange(&kernel_contends, false);
}
