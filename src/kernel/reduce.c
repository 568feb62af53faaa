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

INLINE static Bits either(Bits first, Bits second) {
  return first | second;
}

// Gives all lanes of such a team the value of the first. The others bring zeroes.
__attribute__((convergent)) Bits accord_broadcast_in_team(Bits value, uint32_t bytes, uint32_t lane,
                                                          uint32_t lanes, Bits *shared) {
  if (lanes <= ACCORD_WARP)
    return accord_combine_lanes(value, bytes, either, lanes);
  if (lane == 0)
    *shared = value;
  accord_gang_barrier();
  value = *shared;
  accord_gang_barrier();
  return value;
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

INLINE static uint32_t count_gangs(void) {
  return accord_gangs(0) * accord_gangs(1) * accord_gangs(2);
}

INLINE static uint32_t own_gang(void) {
  return accord_gang(0) + accord_gangs(0) * (accord_gang(1) + accord_gangs(1) * accord_gang(2));
}

// Leaves the gang's part, and tells all its lanes whether it is the last to do so.
//
// The last gang sees every part. Each gang writes its part, fences, and only then counts itself.
// The additions to the counter are in one order, so the gang that finds all others counted comes
// after all their fences. Its other lanes learn of that through a barrier. Each then fences, and
// reads with volatile loads, which a GPU does not serve from a multiprocessor's own cache.
//
// No gang waits for another, so they need not be running at once. All have counted themselves
// before the counter goes back to zero, and the next kernel to use it starts after this one ends.
INLINE static bool leave_part(Bits value, Bits *parts, uint32_t *counter, uint32_t thread,
                              uint32_t threads, Bits *shared) {
  bool is_last = false;
  if (thread == 0) {
    parts[own_gang()] = value;
    accord_fence();
    is_last = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) == count_gangs() - 1;
    if (is_last)
      *counter = 0;
  }
  if (threads > 1) {
    if (thread == 0)
      shared[ACCORD_IS_LAST_SLOT][0] = is_last;
    accord_gang_barrier();
    is_last = shared[ACCORD_IS_LAST_SLOT][0];
    accord_gang_barrier();
  }
  if (is_last)
    accord_fence();
  return is_last;
}

// Combines this lane's share of the gangs' parts.
INLINE static Bits gather_parts(const Bits *parts, uint32_t bytes, Operator combine, Bits identity,
                                uint32_t thread, uint32_t threads) {
  uint32_t gangs = count_gangs();
  Bits value = identity;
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
  return value;
}

// Each gang leaves its part. The last to do so combines them all, in an order that does not vary.
// Needs: one call by all lanes of every gang; a counter at zero, and `parts`, of its own.
INLINE void accord_contribute_once(Bits value, uint32_t bytes, Operator combine, Bits identity,
                                   void *target, Bits *parts, uint32_t *counter, uint32_t thread,
                                   uint32_t threads, Bits *shared) {
  if (!leave_part(value, parts, counter, thread, threads, shared))
    return;
  value = gather_parts(parts, bytes, combine, identity, thread, threads);
  value = accord_combine_gang(value, bytes, combine, thread, threads, shared);
  if (thread == 0)
    combine_into(target, value, bytes, combine);
}

// The same for a place of so many parts, of which the first is its key. The second word of a key is
// zero if the gang has found nothing, and otherwise like no other gang's.
// Needs: the same, with a row of `parts` for each; and a target that holds zeroes.
INLINE void accord_contribute_place_once(const Bits *place, uint32_t count, Operator combine,
                                         Bits *target, Bits *parts, uint32_t *counter,
                                         uint32_t thread, uint32_t threads, Bits *shared) {
  uint32_t gangs = count_gangs();
  for (uint32_t i = 1; i < count && thread == 0; i++)
    parts[i * gangs + own_gang()] = place[i];
  if (!leave_part(place[0], parts, counter, thread, threads, shared))
    return;
  Bits own = gather_parts(parts, sizeof(Bits), combine, (Bits){0, 0}, thread, threads);
  Bits best = accord_combine_gang(own, sizeof(Bits), combine, thread, threads, shared);
  if (!best[1] || own[1] != best[1])
    return;
  uint32_t gang = thread;
  while (read_part(&parts[gang], sizeof(Bits))[1] != best[1])
    gang += threads;
  for (uint32_t i = 0; i < count; i++)
    target[i] = read_part(&parts[i * gangs + gang], sizeof(Bits));
}

#define RETRY(Word)                                                                                \
  for (Word old = __atomic_load_n((Word *)target, __ATOMIC_RELAXED);                               \
       !__atomic_compare_exchange_n((Word *)target, &old, (Word)combine((Bits){old, 0}, value)[0], \
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)

// LLVM gives a GPU's exchange no order, whatever is asked. Without the fences, the lock's next
// owner would read the target from its own stale cache. Lanes of one warp may contend, so the lock
// is released on the path that took it.
#define UNDER_LOCK(lock, statement)                                                                \
  for (bool done = false; !done;)                                                                  \
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0) {                                     \
      accord_fence();                                                                              \
      statement;                                                                                   \
      accord_fence();                                                                              \
      __atomic_store_n(lock, 0, __ATOMIC_RELEASE);                                                 \
      done = true;                                                                                 \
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
    UNDER_LOCK(lock, combine_into(target, value, bytes, combine))
  }
}

INLINE static void keep_better_place(Bits *target, const Bits *place, uint32_t count,
                                     Operator combine) {
  if (combine(target[0], place[0])[1] != target[0][1])
    for (uint32_t i = 0; i < count; i++)
      target[i] = place[i];
}

// For a kernel that has no counter left. The order varies, but the result does not.
INLINE void accord_contribute_place_atomic(const Bits *place, uint32_t count, Operator combine,
                                           Bits *target, uint32_t *lock) {
  UNDER_LOCK(lock, keep_better_place(target, place, count, combine))
}
