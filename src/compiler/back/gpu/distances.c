// Tells accesses apart by distances that only the running kernel knows.
//
// The planes of an array of run-time size may overlap for all that LLVM knows, and so may the
// targets of two pointers. But their distance is mostly the same in every iteration of a loop, and
// so one test before the loop settles it. The test says nothing of different iterations. So no tag
// carries its result, which serves only within one copy of one stretch.
#include "back/gpu/distances.h"

#include "middle/loops/conditions.h"

#include <sys/param.h>

// With fewer loads that wait for a store, the copy is not worth its compile time.
enum { FEWEST_HELD_LOADS = 6 };
enum { MOST_ACCESSES = 256, MOST_CLUSTERS = 24, MOST_TESTS = 64 };

// Accesses at constant distances from each other.
typedef struct Cluster {
  Value first;
  int64_t low, high; // the bytes that they touch, from the address of the first
  Value origin;      // the first access of the earliest cluster whose distance is known
  Value distance;    // from that
  uint32_t apart;    // a bit for each cluster that the test covers
} Cluster;

struct Separation {
  Value *accesses;
  Cluster *clusters;
  struct {
    const void *key;
    ptrdiff_t value;
  } *cluster_of;
  Value condition;
};

static ptrdiff_t cluster_of(const Separation *separation, Value access) {
  __auto_type map = separation->cluster_of;
  return hmget(map, (const void *)access);
}

bool separation_shows_apart(const Separation *separation, Value first, Value second) {
  return separation->clusters[cluster_of(separation, first)].apart >>
             cluster_of(separation, second) &
         1;
}

// ---- The test ----

static bool may_conflict(ShimAliases *aliases, Value first, Value second) {
  return (ir_is(first, LLVMStore) || ir_is(second, LLVMStore)) &&
         shim_overlap(aliases, first, second) == SHIM_MAY_OVERLAP;
}

// The loads that follow a store which may overlap them. With a separation, only where it says no.
static int count_held_loads(ShimAliases *aliases, Value *accesses, const Separation *separation) {
  int count = 0;
  FOR_EACH (load, accesses) {
    bool is_held = false;
    for (ptrdiff_t i = 0; i < load_index && ir_is(load, LLVMLoad) && !is_held; i++)
      is_held = may_conflict(aliases, load, accesses[i]) &&
                (!separation || separation_shows_apart(separation, load, accesses[i]));
    count += is_held;
  }
  return count;
}

static void add_to_cluster(Separation *separation, ShimEvolution *evolution, Value access) {
  int64_t bytes = ir_accessed_bytes(access), offset;
  Cluster own = {access, 0, bytes, access, ir_int64(0), 0};
  for (ptrdiff_t i = 0; i < arrlen(separation->clusters); i++) {
    Cluster *known = &separation->clusters[i];
    Value distance = shim_build_distance(evolution, known->first, access);
    if (distance && ir_constant_of(distance, &offset)) {
      known->low = MIN(known->low, offset);
      known->high = MAX(known->high, offset + bytes);
      hmput(separation->cluster_of, (const void *)access, i);
      return;
    }
    if (distance && own.origin == access && known->origin == known->first)
      own = (Cluster){access, 0, bytes, known->first, distance, 0};
  }
  hmput(separation->cluster_of, (const void *)access, arrlen(separation->clusters));
  arrput(separation->clusters, own);
}

// Returns the number of pairs of clusters that need a test.
static int choose_tests(Separation *separation, ShimAliases *aliases) {
  int count = 0;
  FOR_EACH (access, separation->accesses)
    for (ptrdiff_t i = 0; i < access_index; i++) {
      Value other = separation->accesses[i];
      ptrdiff_t a = cluster_of(separation, access), b = cluster_of(separation, other);
      Cluster *clusters = separation->clusters;
      if (a == b || clusters[a].origin != clusters[b].origin ||
          separation_shows_apart(separation, access, other) ||
          !may_conflict(aliases, access, other))
        continue;
      clusters[a].apart |= 1U << b;
      clusters[b].apart |= 1U << a;
      count++;
    }
  return count;
}

static void build_range(const Cluster *cluster, Value range[2]) {
  range[0] = ir_add(cluster->distance, ir_int64(cluster->low));
  range[1] = ir_add(cluster->distance, ir_int64(cluster->high));
}

static Value build_test(const Cluster *clusters) {
  Value condition = ir_bool(true), own[2], other[2];
  FOR_EACH (cluster, clusters)
    for (ptrdiff_t i = 0; i < cluster_index; i++)
      if (cluster.apart >> i & 1) {
        build_range(&cluster, own);
        build_range(&clusters[i], other);
        condition = ir_and(condition, condition_apart(own, other));
      }
  return condition;
}

Separation *separation_build(ShimAliases *aliases, ShimEvolution *evolution, Value *accesses) {
  if (arrlen(accesses) > MOST_ACCESSES ||
      count_held_loads(aliases, accesses, NULL) < FEWEST_HELD_LOADS)
    return NULL;
  Separation *separation = ARENA_NEW(Separation);
  separation->accesses = accesses;
  FOR_EACH (access, accesses) {
    add_to_cluster(separation, evolution, access);
    if (arrlen(separation->clusters) > MOST_CLUSTERS)
      return NULL;
  }
  if (choose_tests(separation, aliases) > MOST_TESTS ||
      count_held_loads(aliases, accesses, separation) < FEWEST_HELD_LOADS)
    return NULL;
  ir_before(shim_before_loop(evolution, accesses[0]));
  separation->condition = build_test(separation->clusters);
  return separation;
}

// ---- The copy ----

Value *separation_add_copy(Separation *separation) {
  Value *accesses = separation->accesses, *copied = NULL;
  ir_before(accesses[0]);
  ir_begin_if(separation->condition);
  Value end = ir_current_end();
  Block after = shim_split_block(LLVMGetNextInstruction(arrlast(accesses)));
  LLVMSetSuccessor(end, 0, after);
  Value *originals = ir_instructions(ir_block_of(accesses[0]));
  (void)arrpop(originals);
  ValueMap *copies = NULL;
  FOR_EACH (original, originals) {
    ir_before(end);
    ir_clone_among(&copies, original);
  }
  FOR_EACH (original, originals)
    ir_join_with_copy(original, map_get(copies, original), after);
  FOR_EACH (access, accesses) {
    ptrdiff_t cluster = cluster_of(separation, access);
    arrput(copied, map_get(copies, access));
    hmput(separation->cluster_of, (const void *)arrlast(copied), cluster);
  }
  return copied;
}
