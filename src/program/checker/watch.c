// Keeps host code cheap: a table of the pages worth a call, and a lock that threads do not share.
#include "checker/region.h"
#include "runtime/explanations/fail.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { SHARES = 64, ADDRESS_BITS = 47, PAGE = 1 << ACCORD_WATCH_PAGE_BITS };

typedef struct Share {
  _Alignas(64) _Atomic bool is_held;
} Share;

static uint8_t no_pages[1];
AccordCheckWatch accord_check_watch = {no_pages, 0};

static Share shares[SHARES];
static _Atomic unsigned thread_count;
static _Thread_local Share *own_share;
static _Thread_local unsigned share_depth, all_depth, shares_taken;
static Share everything; // held with all the shares, and while a thread gets its own

static void take(Share *share) {
  while (atomic_exchange_explicit(&share->is_held, true, memory_order_acquire))
    sched_yield();
}

static void give(Share *share) {
  atomic_store_explicit(&share->is_held, false, memory_order_release);
}

void accord_lock_share(void) {
  if (share_depth++ || all_depth)
    return;
  if (!own_share) {
    take(&everything);
    own_share = &shares[thread_count++ % SHARES];
    give(&everything);
  }
  take(own_share);
}

void accord_unlock_share(void) {
  if (!--share_depth && !all_depth)
    give(own_share);
}

// A thread that holds a share gets here only on its way out of the program, after a finding.
void accord_lock_all(void) {
  if (all_depth++ || share_depth)
    return;
  take(&everything);
  shares_taken = thread_count < SHARES ? thread_count : SHARES;
  for (unsigned i = 0; i < shares_taken; i++)
    take(&shares[i]);
}

void accord_unlock_all(void) {
  if (--all_depth || share_depth)
    return;
  for (unsigned i = 0; i < shares_taken; i++)
    give(&shares[i]);
  give(&everything);
}

static uint8_t *page_entry(uintptr_t page) {
  return &accord_check_watch.pages[page & accord_check_watch.mask];
}

void accord_watch(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes + PAGE - 1) / PAGE;
  for (uintptr_t page = (uintptr_t)start / PAGE; page < end; page++)
    *page_entry(page) |= bits;
}

void accord_unwatch(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes) / PAGE;
  for (uintptr_t page = ((uintptr_t)start + PAGE - 1) / PAGE; page < end; page++)
    *page_entry(page) &= ~bits;
}

bool accord_is_watched(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes + PAGE - 1) / PAGE;
  for (uintptr_t page = (uintptr_t)start / PAGE; page < end; page++)
    if (*page_entry(page) & bits)
      return true;
  return false;
}

// Only the parts of the table that are written take memory.
__attribute__((constructor(101))) static void reserve_table(void) {
  size_t bytes = 1UL << (ADDRESS_BITS - ACCORD_WATCH_PAGE_BITS);
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    accord_fail(NULL, acc_error_system,
                "the checker cannot reserve %s of address space\n  help: raise `ulimit -v`",
                accord_text_size(bytes).text);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  madvise(pages, bytes, MADV_DONTDUMP);
  accord_check_watch = (AccordCheckWatch){pages, bytes - 1};
  pthread_atfork(accord_lock_all, accord_unlock_all, accord_unlock_all);
}
