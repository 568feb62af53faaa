// Guesses how long a loop can be: from the distance between its bounds, as in `j, j + 1` or
// `max(1, j - 1), min(n, j + 1)`, and from the extents of the arrays that it steps through.
#include "middle/loops/estimates.h"

#include "middle/loops/axes.h"
#include "middle/loops/conditions.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_CLAMPS = 4 }; // each doubles the search

// ---- Bounds ----

// If the value is the lesser, or else the greater, of two: the number of the first as its operand.
// Otherwise -1.
static int first_of_extreme(Value value, bool is_lesser) {
  if (ir_calls_intrinsic(value, is_lesser ? "llvm.smin" : "llvm.smax") ||
      ir_calls_intrinsic(value, is_lesser ? "llvm.umin" : "llvm.umax"))
    return 0;
  Value test = ir_is(ir_operand_if(value, LLVMSelect, 0), LLVMICmp);
  if (!test || !predicate_is_ordered(LLVMGetICmpPredicate(test)))
    return -1;
  unsigned side = predicate_is_greater(LLVMGetICmpPredicate(test)) == is_lesser;
  bool matches = LLVMGetOperand(test, side) == LLVMGetOperand(value, 1) &&
                 LLVMGetOperand(test, !side) == LLVMGetOperand(value, 2);
  return matches ? 1 : -1;
}

// Either operand of a minimum that is added gives a bound, as does either of a maximum that is
// taken away.
static int64_t greatest_of(Affine *affine, Polynomial polynomial, int clamps) {
  int64_t greatest = INT64_MAX, constant;
  if (polynomial_is_constant(polynomial, &constant))
    return constant;
  FOR_EACH (term, polynomial) {
    bool is_value = term.count == 1 && !LLVMValueIsBasicBlock(term.atoms[0]);
    int first = is_value && clamps ? first_of_extreme(term.atoms[0], term.factor > 0) : -1;
    if (first < 0)
      continue;
    for (int i = first; i < first + 2; i++) {
      Polynomial bound = polynomial;
      if (!polynomial_substitute(&bound, term.atoms[0], affine_operand(affine, term.atoms[0], i)))
        continue;
      int64_t own = greatest_of(affine, bound, clamps - 1);
      greatest = MIN(greatest, own);
    }
    break;
  }
  return greatest;
}

static int64_t trips_by_bounds(Affine *affine, const Loop *loop, int clamps) {
  int64_t stride;
  if (!ir_constant_of(loop->stride, &stride) || stride <= 0)
    return COUNTLESS_TRIPS;
  int64_t distance = greatest_of(
      affine, affine_value_in(affine, loop->distance, ir_terminator(loop->header)), clamps);
  // An index that seems to start past its bound may wrap round to it.
  return distance > 0 ? (distance - 1) / stride + 1 : COUNTLESS_TRIPS;
}

// ---- Extents ----

// Whether no condition lies between the loop and the block. Loops may.
static bool is_unconditional(const Forest *forest, const Loop *loop, Block block) {
  const Loop *around = loop_around(forest, block);
  if (!loop_is_within(around, loop) || !loop_always_runs(forest, around, block))
    return false;
  return around == loop || (around->preheader && is_unconditional(forest, loop, around->preheader));
}

// 0 if the access says nothing.
static int64_t trips_by_extent(Affine *affine, const Loop *loop, Access access) {
  Site site = site_describe(affine, access);
  Polynomial stride = shape_coefficient(&site.shape, loop);
  int64_t step;
  if (!arrlen(stride))
    return 0;
  Type own = LLVMIsAAllocaInst(site.address.base) ? variable_storage_type(site.address.base) : NULL;
  if (own && polynomial_is_constant(stride, &step))
    return (ir_size_of(own) - 1) / llabs(step) + 1;
  return axis_sure_room(affine->forest->region, &site, stride);
}

// ---- Estimates ----

// A guess may overlook that an `int` wraps.
static Affine affine_around(const Forest *forest, const Loop *loop) {
  return (Affine){forest, loop_root(loop), .bits = 32};
}

int64_t estimate_trips(const Forest *forest, const Loop *loop) {
  int64_t trips;
  if (!loop->trips)
    return COUNTLESS_TRIPS;
  if (ir_constant_of(loop->trips, &trips))
    return MIN(trips, COUNTLESS_TRIPS);
  Affine affine = affine_around(forest, loop);
  trips = trips_by_bounds(&affine, loop, MOST_CLAMPS);
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    if (!access.address || !is_unconditional(forest, loop, ir_block_of(access.instruction)))
      continue;
    int64_t room = trips_by_extent(&affine, loop, access);
    if (room > 0)
      trips = MIN(trips, room);
  }
  return MIN(trips, COUNTLESS_TRIPS);
}

int64_t estimate_repeats(const Forest *forest, const Loop *loop) {
  Affine affine = affine_around(forest, loop);
  int64_t most = 1;
  FOR_EACH (child, loop->children) {
    int64_t trips = child->trips ? trips_by_bounds(&affine, child, 0) : COUNTLESS_TRIPS;
    int64_t repeats = MIN(trips, COUNTLESS_TRIPS) * estimate_repeats(forest, child);
    if (!repeats || repeats >= COUNTLESS_TRIPS)
      return 0;
    most = MAX(most, repeats);
  }
  return most;
}
