// Reductions across lanes and gangs, for any type of up to 16 bytes. The compiler passes the size
// and the operator as constants, so each use is inlined and specialised.
//
// The operator is taken to be commutative and associative. A gang has one lane or whole warps, and
// `thread` numbers a lane among the gang's `threads`.
#include "abi/reduce.h"
#include "primitives.h"

enum { PARTS_AT_ONCE = 8 };

typedef AccordPart Bits;
typedef AccordOperator Operator;

// Every lane gets the result. Two barriers suffice: the first keeps the reads of `shared` behind
// the writes, and the second keeps whatever writes it next behind the reads.
// Needs: all lanes of the gang.
INLINE Bits accord_combine_gang(Bits value, uint32_t bytes, Operator combine, uint32_t thread,
                                uint32_t threads, Bits *shared) {
  if (threads == 1)
    return value;
  value = accord_combine_lanes(value, bytes, combine, ACCORD_WARP);
  if (threads == ACCORD_WARP)
    return value;
  if (thread % ACCORD_WARP == 0)
    shared[thread / ACCORD_WARP] = value;
  accord_gang_barrier();
  value = shared[0];
#pragma clang loop unroll(disable)
  for (uint32_t warp = 1; warp < threads / ACCORD_WARP; warp++)
    value = combine(value, shared[warp]);
  accord_gang_barrier();
  return value;
}

// The same for a worker, or in a routine that one may have called; see back/teams/convention.h.
INLINE Bits accord_combine_team(Bits value, uint32_t bytes, Operator combine, uint32_t lane,
                                uint32_t lanes, Bits *shared) {
  if (lanes <= ACCORD_WARP)
    return accord_combine_lanes(value, bytes, combine, lanes);
  return accord_combine_gang(value, bytes, combine, lane, lanes, shared);
}

INLINE static void combine_into(void *target, Bits value, uint32_t bytes, Operator combine) {
  Bits old = {0, 0};
  target = bytes % 8 == 0 ? __builtin_assume_aligned(target, 4) : target;
  __builtin_memcpy(&old, target, bytes);
  value = combine(old, value);
  __builtin_memcpy(target, &value, bytes);
}

INLINE static Bits read_part(const Bits *part, uint32_t bytes) {
  const volatile uint64_t *words = (const volatile uint64_t *)part;
  return (Bits){words[0], bytes > 8 ? words[1] : 0};
}

// Each gang leaves its part. The last to do so combines them all, in an order that does not vary.
//
// The last gang sees every part. Each gang writes its part, fences, and only then counts itself.
// The additions to the counter are in one order, so the gang that finds all others counted comes
// after all their fences. Its other lanes learn of that through a barrier. Each then fences, and
// reads with volatile loads, which a GPU does not serve from a multiprocessor's own cache.
//
// No gang waits for another, so they need not be running at once. All have counted themselves
// before the counter goes back to zero, and the next kernel to use it starts after this one ends.
//
// Needs: one call by all lanes of every gang; a counter at zero, and `parts`, of its own.
INLINE void accord_contribute_once(Bits value, uint32_t bytes, Operator combine, Bits identity,
                                   void *target, Bits *parts, uint32_t *counter, uint32_t thread,
                                   uint32_t threads, Bits *shared) {
  uint32_t gangs = accord_gangs(0) * accord_gangs(1) * accord_gangs(2);
  bool is_last = false;
  if (thread == 0) {
    parts[accord_gang(0) + accord_gangs(0) * (accord_gang(1) + accord_gangs(1) * accord_gang(2))] =
        value;
    accord_fence();
    is_last = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) == gangs - 1;
  }
  if (threads > 1) {
    if (thread == 0)
      shared[ACCORD_IS_LAST_SLOT][0] = is_last;
    accord_gang_barrier();
    is_last = shared[ACCORD_IS_LAST_SLOT][0];
    accord_gang_barrier();
  }
  if (!is_last)
    return;
  accord_fence();
  value = identity;
#pragma clang loop unroll(disable)
  for (uint32_t first = thread; first < gangs; first += PARTS_AT_ONCE * threads) {
    // With no branch between them, the loads overlap.
    Bits loaded[PARTS_AT_ONCE];
#pragma clang loop unroll(full)
    for (uint32_t i = 0; i < PARTS_AT_ONCE; i++)
      loaded[i] = read_part(&parts[first + i * threads < gangs ? first + i * threads : 0], bytes);
#pragma clang loop unroll(full)
    for (uint32_t i = 0; i < PARTS_AT_ONCE; i++)
      value = combine(value, first + i * threads < gangs ? loaded[i] : identity);
  }
  value = accord_combine_gang(value, bytes, combine, thread, threads, shared);
  if (thread == 0) {
    combine_into(target, value, bytes, combine);
    *counter = 0;
  }
}

#define RETRY(Word)                                                                                \
  for (Word old = __atomic_load_n((Word *)target, __ATOMIC_RELAXED);                               \
       !__atomic_compare_exchange_n((Word *)target, &old, (Word)combine((Bits){old, 0}, value)[0], \
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)

// LLVM gives a GPU's exchange no order, whatever is asked. Without the fences, the lock's next
// owner would read the target from its own stale cache.
INLINE static void combine_under_lock(void *target, Bits value, uint32_t bytes, Operator combine,
                                      uint32_t *lock) {
  // Lanes of one warp may contend, so the lock is released on the path that took it.
  for (bool done = false; !done;)
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0) {
      accord_fence();
      combine_into(target, value, bytes, combine);
      accord_fence();
      __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
      done = true;
    }
}

// For a contribution that any lane may make any number of times. The order varies.
INLINE void accord_contribute_atomic(Bits value, uint32_t bytes, Operator combine, void *target,
                                     uint32_t *lock) {
  bool is_aligned = (uintptr_t)target % bytes == 0;
  if (bytes == 1) {
    RETRY(uint8_t) {}
  } else if (bytes == 2 && is_aligned) {
    RETRY(uint16_t) {}
  } else if (bytes == 4 && is_aligned) {
    RETRY(uint32_t) {}
  } else if (bytes == 8 && is_aligned) {
    RETRY(uint64_t) {}
  } else {
    combine_under_lock(target, value, bytes, combine, lock);
  }
}
