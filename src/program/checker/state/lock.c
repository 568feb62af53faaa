// Keeps a spin lock for each thread, and takes them all for a writer.
#include "checker/state/lock.h"

#include "abi/machine.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

enum { SHARES = 64 };

typedef struct Share {
  _Alignas(ACCORD_CACHE_LINE_BYTES) _Atomic bool is_held;
} Share;

static Share shares[SHARES];
static _Atomic unsigned thread_count;
static _Thread_local Share *own_share;
static _Thread_local unsigned share_depth, all_depth, shares_taken;
// Held with all the shares, and while a thread gets its own. So no thread can begin to use a share
// that the holder of all has passed over.
static Share everything;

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
  shares_taken = MIN(thread_count, SHARES);
  for (unsigned i = 0; i < shares_taken; i++)
    take(&shares[i]);
}

void accord_unlock_all(void) {
  assert(all_depth);
  if (--all_depth || share_depth)
    return;
  for (unsigned i = 0; i < shares_taken; i++)
    give(&shares[i]);
  give(&everything);
}

bool accord_lock_holds_all(void) {
  return all_depth;
}

void accord_lock_survive_forks(void) {
  pthread_atfork(accord_lock_all, accord_unlock_all, accord_unlock_all);
}
