// Builds the trip count of a loop from its test.
//
// The count is 0 if the test fails for the first index. Otherwise it is the distance to the bound
// over the step, rounded up, provided that the index does not wrap round on its way. That is so
// where overflow is undefined, and for a pointer, which stays within its object.
//
// Any other index lives on a ring of 2^width values. The test must hold on one stretch of it, and
// the loop ends when the index first lands outside that stretch. The quotient is still right if an
// index that wrapped would never land there, as with a step that is a power of two, or if it cannot
// jump over what lies outside. For the rest, `!=` is a congruence to solve, and an ordered test is
// followed lap by lap at run time.
//
// The count of a loop that never ends is arbitrary, and so is that of one with 2^48 iterations or
// more. A promised loop is taken at its word where the ring cannot be followed, and where only a
// bound near the end of a ring of 32 bits could make it wrap.
#include "middle/loops/trips.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"

#include <assert.h>

// With a smaller step, a 64-bit index that has wrapped has 2^48 iterations before it.
enum { SMALL_STEP = 1 << 16 };

typedef struct Count {
  Loop *loop;
  LoopTest test;
  Induction *induction;
  Value ring;     // the index, or the narrower part of it that may wrap; null if none may
  bool is_signed; // how the test orders the ring's values
  bool goes_down; // towards the bound
  int64_t step;   // 0 unless it is a constant
} Count;

// The value that something computed from the header's phi has in the first iteration.
static Value first_value(const Loop *loop, Value value) {
  if (!loop_has(loop, value))
    return value;
  if (ir_is(value, LLVMPHI))
    return ir_incoming(value, loop->preheader);
  if (ir_is_integer_cast(value))
    return LLVMBuildCast(ir_builder, LLVMGetInstructionOpcode(value),
                         first_value(loop, LLVMGetOperand(value, 0)), LLVMTypeOf(value), "");
  Value *operands = NULL;
  FOR_EACH_OF (operand, ir_operands(value))
    arrput(operands, first_value(loop, operand));
  return ir_clone_with(value, operands);
}

// ---- Where the index wraps ----

static Value moving_operand(const Count *count, Value value) {
  return LLVMGetOperand(value, !loop_has(count->loop, LLVMGetOperand(value, 0)));
}

// Whether a part of the index never wraps as a signed number. A pointer stays within its object.
static bool is_steady(const Count *count, Value value) {
  for (; !ir_is_pointer(value); value = moving_operand(count, value))
    if (value == count->induction->phi)
      return count->induction->is_signed;
    else if (!loop_keeps_sign(value))
      return false;
  return true;
}

// The outermost conversion of something that may wrap, or null.
static Value find_conversion(const Count *count, Value value) {
  for (; value != count->induction->phi; value = moving_operand(count, value))
    if (ir_is_integer_cast(value) && !is_steady(count, value))
      return value;
  return NULL;
}

static bool adds_little(Value value) {
  int64_t constant;
  return ir_is(value, LLVMAdd) && ir_constant_of(LLVMGetOperand(value, 1), &constant) &&
         constant >= 0 && constant < SMALL_STEP;
}

// Whether the test sees a larger index whenever the extension's operand is larger.
static bool keeps_order(const Count *count, Value extension) {
  bool is_signed = predicate_is_signed(count->test.predicate);
  for (Value value = count->test.index; value != extension; value = moving_operand(count, value))
    if (is_signed ? !loop_keeps_sign(value) : !adds_little(value))
      return false;
  return is_signed || ir_is(extension, LLVMZExt);
}

// Extending the sign keeps the unsigned order too, but leaves a gap in which the bound may lie.
static void compare_unextended(Count *count) {
  LoopTest *test = &count->test;
  Type type = LLVMTypeOf(count->ring);
  Value narrow = ir_resize(test->bound, type);
  bool is_above_gap = test->predicate == LLVMIntULT || test->predicate == LLVMIntUGE;
  uint64_t edge = ((uint64_t)1 << (ir_width_of(count->ring) - 1)) - !is_above_gap;
  test->bound =
      ir_select(ir_compare(LLVMIntEQ, ir_resize(narrow, LLVMTypeOf(test->bound)), test->bound),
                narrow, LLVMConstInt(type, edge, false));
  test->index = count->ring;
  count->is_signed = false;
}

// False if the values for which the loop goes on are not known to be one stretch of a ring.
static bool find_ring(Count *count) {
  Value index = count->test.index, conversion = find_conversion(count, index);
  bool is_unequal = count->test.predicate == LLVMIntNE;
  count->is_signed = predicate_is_signed(count->test.predicate);
  if (is_steady(count, index) && (count->is_signed || is_unequal || ir_is_pointer(index)))
    return true;
  if (!conversion) {
    count->ring = index;
    return true;
  }
  count->ring = LLVMGetOperand(conversion, 0);
  count->is_signed = ir_is(conversion, LLVMSExt);
  if (ir_is(conversion, LLVMTrunc) || find_conversion(count, count->ring))
    return false;
  if (is_unequal || keeps_order(count, conversion))
    return true;
  if (conversion == index)
    compare_unextended(count);
  return conversion == index;
}

// ---- Following an index round its ring ----

// laps(place, limit, step, mask) = how often `place = (place + step) & mask` can run before
// `place < limit` fails. One division covers each lap, and after `step` laps they repeat.
static Value laps_function(void) {
  Value function = LLVMGetNamedFunction(ir_module, "accord.laps");
  if (function)
    return function;
  Type parameters[] = {ir_i64, ir_i64, ir_i64, ir_i64};
  function = LLVMAddFunction(ir_module, "accord.laps", LLVMFunctionType(ir_i64, parameters, 4, 0));
  callee_add_effects(function, CALLEE_OWN);
  Value limit = LLVMGetParam(function, 1), step = LLVMGetParam(function, 2), one = ir_int64(1);
  Block entry = LLVMAppendBasicBlockInContext(ir_context, function, ""),
        lap = LLVMAppendBasicBlockInContext(ir_context, function, ""),
        end = LLVMAppendBasicBlockInContext(ir_context, function, "");
  ir_at_end(entry);
  Value size = ir_select(LLVMBuildIsNull(ir_builder, step, ""), one, ir_absolute(step));
  LLVMBuildBr(ir_builder, lap);
  Value place = ir_phi(lap, ir_i64), trips = ir_phi(lap, ir_i64), left = ir_phi(lap, ir_i64);
  ir_at_end(lap);
  Value room =
      ir_select(condition_negative(step), place, ir_subtract(ir_subtract(limit, one), place));
  Value steps = ir_add(ir_divide(room, size), one), total = ir_add(trips, steps);
  Value next = ir_and(ir_add(place, ir_multiply(steps, step)), LLVMGetParam(function, 3));
  ir_add_incoming(place, LLVMGetParam(function, 0), entry);
  ir_add_incoming(place, next, lap);
  ir_add_incoming(trips, ir_int64(0), entry);
  ir_add_incoming(trips, total, lap);
  ir_add_incoming(left, size, entry);
  ir_add_incoming(left, ir_subtract(left, one), lap);
  LLVMBuildCondBr(
      ir_builder,
      ir_and(ir_compare(LLVMIntULT, next, limit), LLVMBuildIsNotNull(ir_builder, left, "")), lap,
      end);
  ir_at_end(end);
  LLVMBuildRet(ir_builder, ir_max(total, one));
  ir_make_internal(function);
  ir_make_pure(function);
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
  return function;
}

static Value ring_mask(const Count *count) {
  return ir_int64((int64_t)(UINT64_MAX >> (64 - ir_width_of(count->ring))));
}

// How far the first index is from the end of the ring that lies away from the bound.
static Value build_place(const Count *count) {
  Value first = ir_widen(first_value(count->loop, count->ring), false);
  uint64_t flips = (uint64_t)count->is_signed << (ir_width_of(count->ring) - 1);
  if (count->goes_down)
    flips = ~flips;
  return ir_and(LLVMBuildXor(ir_builder, first, ir_int64((int64_t)flips), ""), ring_mask(count));
}

static Value build_laps(const Count *count, Value enters) {
  Loop *loop = count->loop;
  Value function = laps_function();
  ir_at_end(loop->preheader);
  Value place = ir_select(enters, build_place(count), ir_int64(0));
  Value limit = ir_select(enters, ir_add(place, loop->distance), ir_int64(0));
  Value trips = ir_call_function(function, IR_LIST(place, limit, loop->stride, ring_mask(count)));
  ir_tag(trips, TAG_SAFE, NULL);
  return trips;
}

// The least solution of trips * stride = distance in the ring. An odd number has an inverse there,
// and each round of Newton's method doubles the bits that are right.
static Value build_meeting(const Count *count) {
  assert(count->ring && count->step);
  uint64_t stride = count->goes_down ? -(uint64_t)count->step : (uint64_t)count->step;
  Value twos = ir_int64(__builtin_ctzll(stride));
  uint64_t odd = stride >> __builtin_ctzll(stride), inverse = odd;
  while (odd * inverse != 1)
    inverse *= 2 - odd * inverse;
  Value product = ir_multiply(count->loop->distance, ir_int64((int64_t)inverse));
  return ir_max(LLVMBuildLShr(ir_builder, ir_and(product, ring_mask(count)), twos, ""),
                ir_int64(0));
}

// ---- The count ----

// Whether the index is known to meet its bound within one lap, or never. A power of two does, as
// each lap repeats the values of the one before.
static bool ends_in_first_lap(const Count *count, bool promised) {
  int64_t stride, distance, place, mask;
  if (!count->ring)
    return true;
  if (!ir_constant_of(count->loop->stride, &stride) || stride <= 0)
    return false;
  unsigned width = ir_width_of(count->ring);
  if (!(stride & (stride - 1)) || (width == 64 && stride < SMALL_STEP))
    return true;
  if (count->test.predicate == LLVMIntNE || width == 64)
    return false;
  return (promised && width >= 32 && stride < SMALL_STEP) ||
         (ir_constant_of(count->loop->distance, &distance) &&
          ir_constant_of(build_place(count), &place) && ir_constant_of(ring_mask(count), &mask) &&
          distance <= mask - place - stride);
}

// How far it is from one number to another, in the direction in which the bound lies.
static Value build_towards_bound(const Count *count, Value from, Value to) {
  return count->goes_down ? ir_subtract(from, to) : ir_subtract(to, from);
}

static void build_distance(const Count *count, Value start) {
  LLVMIntPredicate predicate = count->test.predicate;
  bool is_signed = predicate_is_signed(predicate) || (predicate == LLVMIntNE && !count->ring);
  Value first = ir_widen(start, is_signed), bound = ir_widen(count->test.bound, is_signed);
  Value distance = build_towards_bound(count, first, bound);
  if (predicate == LLVMIntNE && count->ring)
    distance = ir_widen(ir_resize(distance, LLVMTypeOf(count->ring)), false);
  count->loop->distance = ir_add(distance, ir_int64(predicate_includes_end(predicate)));
  count->loop->stride = build_towards_bound(count, ir_int64(0), count->induction->step);
}

// The distance may fill all 64 bits, so it is not rounded up.
static Value build_quotient(const Loop *loop) {
  Value one = ir_int64(1);
  if (loop->stride == one)
    return loop->distance;
  return ir_add(build_safe_division(LLVMUDiv, ir_subtract(loop->distance, one), loop->stride), one);
}

// For a loop that is entered.
static Value build_trips(const Count *count, Value enters, bool is_plain) {
  if (is_plain)
    return build_quotient(count->loop);
  if (count->test.predicate == LLVMIntNE)
    return build_meeting(count);
  return build_laps(count, enters);
}

// Only by wrapping can an index that moves away end its loop, as in
// `for (u = n - 1; u < n; u--)`. With `!=`, only a constant step tells which way it goes.
static bool can_reach_bound(const Count *count) {
  if (count->test.predicate == LLVMIntEQ)
    return false;
  if (!count->step)
    return count->test.predicate != LLVMIntNE && !LLVMIsAConstant(count->induction->step);
  return count->ring || (count->step < 0) == count->goes_down;
}

// A `!=` test lets the index pass the end of its ring. An ordered one that ends the first lap does
// not.
static void note_no_wrap(const Count *count) {
  Induction *induction = count->induction;
  if (count->ring != induction->phi || count->test.predicate == LLVMIntNE)
    return;
  if (count->is_signed)
    induction->is_signed = true;
  else
    induction->unsigned_start = ir_widen(induction->start, false);
}

const char *trips_build(Loop *loop, LoopTest test, Induction *induction, bool promised) {
  assert(!loop_has(loop, test.bound) && !loop_has(loop, induction->step));
  Count count = {loop, test, induction};
  ir_constant_of(induction->step, &count.step);
  count.goes_down =
      test.predicate == LLVMIntNE ? count.step < 0 : predicate_is_greater(test.predicate);
  ir_at_end(loop->preheader);
  if (ir_width_of(test.index) > 64 || !find_ring(&count)) {
    if (!promised)
      return "its index may wrap round";
    count.ring = NULL;
  }
  if (!can_reach_bound(&count))
    return "its index does not move towards its bound";
  Value start = first_value(loop, count.test.index);
  Value enters = ir_compare(test.predicate, start, count.test.bound);
  build_distance(&count, start);
  bool is_plain = ends_in_first_lap(&count, promised);
  loop->trips = ir_select(enters, build_trips(&count, enters, is_plain), ir_int64(0));
  if (is_plain)
    note_no_wrap(&count);
  // The analyses read the distance as a signed number.
  if (!is_plain || count.step >= INT32_MAX || count.step <= INT32_MIN) {
    loop->distance = loop->trips;
    loop->stride = ir_int64(1);
  }
  return NULL;
}
