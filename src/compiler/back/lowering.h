// Turns a kernel's nests and intrinsics into plain code for one way of running it.
#ifndef ACCORD_BACK_LOWERING_H
#define ACCORD_BACK_LOWERING_H

#include "middle/intrinsics.h"
#include "middle/loops/schedule.h"

// Calls that stand for the kernel's header and its shared memory until its entry point is made.
#define CALL_SCRATCH "accord.scratch"
#define CALL_COUNTERS "accord.counters"
#define CALL_CHECKS "accord.checks"
#define CALL_SHARED "accord.shared"

// What a launch must provide. The sizes are computed from the kernel's arguments.
typedef struct Needs {
  unsigned flags; // ACCORD_KERNEL_*
  int64_t shared_bytes;
  int64_t partials;             // reductions across gangs
  Value gang_bytes, lane_bytes; // of scratch, without the partials
} Needs;

typedef struct Lowering {
  Value function;
  Nest *nests;
  bool is_kernel;
  bool may_choose_gangs; // the construct does not fix their number
  bool has_lanes, has_workers;
  Value thread, threads; // within the gang, 32 bits
  Value lane, lanes;     // within the worker
  struct BlockNest *nest_of_block;
  Set *per_lane; // memory of which every lane has its own copy, even where lanes run the same code
  Needs needs;
} Lowering;

// Every gang is one thread, and takes a contiguous part of each gang loop.
void lower_for_cpu(Lowering *lowering);
// Every lane runs the whole kernel, and takes every so many iterations of each loop.
void lower_for_lanes(Lowering *lowering);

// ---- Shared by the two ----

Value nest_trips(const Nest *nest, ptrdiff_t loop);
Block nest_header(const Nest *nest, ptrdiff_t loop);
// Gives a canonical loop another range.
void loop_set_range(Value counter, Value first, Value end, Value step);
// The loop is no longer canonical after this.
void loop_end_after_one_round(Value counter);
// Gives it one property for the optimiser; the argument may be null.
void loop_hint(Value counter, const char *name, Metadata argument);
void latch_hint(Block latch, const char *name, Metadata argument);
// Makes the first `count` loops one, which runs the given range of their joint iterations.
// Returns that loop's counter.
Value nest_flatten(const Nest *nest, ptrdiff_t count, Value first, Value end, Value step,
                   bool by_reciprocal);
// The same for all loops, in strips of the slowest loop's iterations. A strip's indices are
// recovered once, and a stencil finds its neighbours in registers. The length is STRIP_LENGTH or 1.
enum { STRIP_LENGTH = 4 };
Value nest_count_strips(const Nest *nest, Value length);
void nest_flatten_strips(const Nest *nest, Value first, Value end, Value step, Value length);
// What the device library answers, as a 64-bit number.
Value build_query(const char *name, int dimension);
Value build_gang_number(void);
Value build_gang_count(void);
Value build_rounded_sum(Value *sizes);

void lower_array_reductions(Lowering *lowering);
// Combines a value across the lanes of `outside`, each `inside` scope giving one part.
Value build_combination(Lowering *lowering, Value code, Value part, Scope outside, Scope inside);
// Gives all lanes of the scope the value that its first lane has.
Value build_broadcast(Lowering *lowering, Value value, Scope scope);
void lower_reductions(Lowering *lowering);

// ---- Lanes only ----

void scopes_find(Lowering *lowering);
const Nest *nest_around(const Lowering *lowering, Value instruction);
Scope scope_of(const Lowering *lowering, Value instruction);
Value build_is_leader(const Lowering *lowering, Scope scope);
void build_barrier(Lowering *lowering, Scope scope);
// Decides which private memory lanes share.
void storage_classify(Lowering *lowering);
void storage_lower(Lowering *lowering);
// Where lanes run the same code, lets one of them act, and makes the others wait for it.
void redundancy_guard(Lowering *lowering);

#endif
