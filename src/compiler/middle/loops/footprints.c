// Whether two accesses from one base can meet in different iterations of a loop.
//
// Let the loop move both by the same `stride` bytes in each iteration, and let the loops around it
// move both alike, so that those cancel. In iteration p the write then touches only bytes within
// own + stride * p, and in iteration q the other only bytes within its + stride * q. These two
// footprints take in the size of the access and all that the loops inside add to it. They can meet
// only if |stride * (p - q)| is less than `width`, the furthest that the end of either lies beyond
// the start of the other. So if width <= |stride|, they meet only for p = q. And they never meet if
// the gap between them is at least `sweep`, the distance from the first iteration to the last.
//
// A stride larger than the loop's own would spoil that, as for the inner loop of `a[j * n + i]`
// when the loop over `i` is tested. So would one whose multiplier has no bound. These are left out
// of the footprints, and must all be multiples of the least of them, the period. Modulo the period
// they vanish, and the argument above holds of the remainders if sweep + width <= period, for then
// no two addresses differ by a period that the argument has not seen.
//
// Nothing is assumed of the sign or size of a stride. One that is 0 at launch fails the test, but
// for accesses that lie apart anyway.
#include "middle/loops/footprints.h"

#include "middle/loops/axes.h"
#include "middle/loops/conditions.h"
#include "middle/loops/ranges.h"

#include <assert.h>
#include <stdlib.h>

// Iterations this close are taken to be meant to depend on each other, not to fall outside the
// loop.
enum { NEAR_ITERATIONS = 16 };

// The pair's strides that are above the loop's own.
typedef struct Periods {
  Value *sizes; // list: for each inner or unknown stride, 0 if it turns out not to be above
  Value are_valid;
} Periods;

// What one iteration touches, from its own start.
typedef struct Footprint {
  Value first, end;
} Footprint;

// Where a counter has no known bound, `are_valid` makes up for it.
static Value last_or_zero(Value last) {
  return last ? last : ir_int64(0);
}

static Footprint measure(Affine *affine, const Loop *loop, const Site *site, Value step,
                         Periods *periods) {
  Footprint footprint = {ir_int64(0), ir_resize(site->access.bytes, ir_i64)};
  FOR_EACH (stride, site->shape.strides) {
    if (stride.loop && loop_is_within(loop, stride.loop))
      continue;
    Value coefficient = polynomial_build(stride.coefficient), size = ir_absolute(coefficient);
    Value is_large = ir_compare(LLVMIntSGT, size, step),
          last = range_build_last(affine, stride.loop);
    arrput(periods->sizes, ir_select(is_large, size, ir_int64(0)));
    if (!last)
      periods->are_valid = ir_and(periods->are_valid, is_large);
    Value reach = ir_select(is_large, ir_int64(0), ir_multiply(coefficient, last_or_zero(last)));
    footprint.first = ir_add(footprint.first, ir_min(reach, ir_int64(0)));
    footprint.end = ir_add(footprint.end, ir_max(reach, ir_int64(0)));
  }
  return footprint;
}

// If no stride turns out to be above the loop's, it is larger than any array.
static Value build_period(Periods *periods) {
  Value period = ir_int64((int64_t)1 << 60);
  FOR_EACH (size, periods->sizes)
    period = ir_select(ir_compare(LLVMIntEQ, size, ir_int64(0)), period, ir_min(period, size));
  FOR_EACH (size, periods->sizes)
    periods->are_valid =
        ir_and(periods->are_valid,
               ir_compare(LLVMIntEQ, build_safe_division(LLVMURem, size, period), ir_int64(0)));
  return period;
}

// The remainder of least magnitude.
static Value build_nearest(Value distance, Value period) {
  Value rest = build_safe_division(LLVMURem, ir_absolute(distance), period);
  rest = ir_select(ir_compare(LLVMIntSGT, ir_add(rest, rest), period), ir_subtract(rest, period),
                   rest);
  return ir_select(condition_negative(distance), ir_subtract(ir_int64(0), rest), rest);
}

static Value build_same_stride_test(Affine *affine, const Loop *loop, const Site *write,
                                    const Site *other, Polynomial stride, Polynomial shift) {
  Value step = ir_absolute(polynomial_build(stride)), last = range_build_last(affine, loop);
  Periods periods = {.are_valid = ir_bool(last != NULL)};
  Footprint own = measure(affine, loop, write, step, &periods);
  Footprint its = measure(affine, loop, other, step, &periods);
  Value period = periods.sizes ? build_period(&periods) : NULL;
  Value distance = polynomial_build(shift);
  if (period)
    distance = build_nearest(distance, period);
  its = (Footprint){ir_add(its.first, distance), ir_add(its.end, distance)};
  Value width = ir_max(ir_subtract(own.end, its.first), ir_subtract(its.end, own.first));
  Value sweep = ir_multiply(step, last_or_zero(last));
  Value gap = ir_max(ir_subtract(its.first, own.end), ir_subtract(own.first, its.end));
  Value separate = ir_or(ir_compare(LLVMIntSLE, width, step), ir_compare(LLVMIntSGE, gap, sweep));
  if (period)
    separate = ir_and(separate, ir_compare(LLVMIntSLE, ir_add(sweep, width), period));
  return ir_and(periods.are_valid, separate);
}

// Whether the shift is, on its face, a few iterations' worth. Two subscripts that are half of their
// dimension's `room` apart never meet within it, so such a shift comes from another dimension.
static bool is_near_multiple(Polynomial shift, Polynomial stride, int64_t room) {
  Term leading = polynomial_leading_term(stride);
  FOR_EACH (term, shift) {
    int64_t iterations = llabs(term.factor / leading.factor);
    if (terms_match(&term, &leading) && iterations >= 1 && iterations < NEAR_ITERATIONS)
      return !room || 2 * iterations < room;
  }
  return false;
}

static bool steps_by(const Site *site, const Term *term) {
  FOR_EACH (stride, site->shape.strides)
    FOR_EACH (own, stride.coefficient)
      if (terms_match(term, &own))
        return true;
  return false;
}

// Whether the shift is one iteration's worth, less one step of a dimension that no loop runs along.
// It then leads from the first subscript of that dimension to its last.
static bool spans_fixed_dimension(const Site *site, Polynomial shift, Polynomial stride) {
  if (arrlen(shift) != 2 || arrlen(stride) != 1 || shift[0].factor != -shift[1].factor)
    return false;
  const Term *step = &shift[terms_match(&shift[0], &stride[0])];
  return step->count + 1 == stride[0].count && !steps_by(site, step);
}

static bool has_foreign_term(Polynomial shift, Polynomial stride) {
  FOR_EACH (term, shift) {
    bool is_known = !term.count;
    FOR_EACH (own, stride)
      is_known |= terms_match(&term, &own);
    if (!is_known)
      return true;
  }
  return false;
}

// The loops from the scope down to the tested one must move both accesses alike.
static bool move_alike(const Loop *scope, const Loop *loop, const Site *first, const Site *second) {
  for (; loop != scope->parent; loop = loop->parent)
    if (!polynomials_are_equal(shape_coefficient(&first->shape, loop),
                               shape_coefficient(&second->shape, loop)))
      return false;
  return true;
}

// All that is left for accesses that move differently. It seldom holds for a loop around others.
static Value build_ranges_apart(Affine *affine, const Loop *loop, Site *write, Site *other) {
  if (loop->children || !site_build_range(affine, write) || !site_build_range(affine, other))
    return ir_bool(false);
  return condition_apart(write->range, other->range);
}

Value footprints_build_separate(Affine *affine, const Loop *loop, Site *write, Site *other) {
  assert(write->address.base == other->address.base && loop_is_within(loop, affine->scope));
  site_unwrap(affine, write);
  site_unwrap(affine, other);
  Polynomial stride = shape_coefficient(&write->shape, loop);
  if (!arrlen(stride))
    return ir_bool(false);
  if (!move_alike(affine->scope, loop, write, other) || !site_has_fixed_size(affine, write) ||
      !site_has_fixed_size(affine, other))
    return build_ranges_apart(affine, loop, write, other);
  Polynomial shift = polynomial_difference(other->shape.rest, write->shape.rest);
  Value condition = build_same_stride_test(affine, loop, write, other, stride, shift);
  // `cshift` writes a column in two pieces, the second from its extent less the shift.
  if (other->access.writes && has_foreign_term(shift, stride))
    return condition;
  // A test that is all but sure to fail would only hide the reason from the user.
  if (condition != ir_bool(true) && !spans_fixed_dimension(write, shift, stride) &&
      is_near_multiple(shift, stride, axis_room(affine->forest->region, write, stride)))
    return ir_bool(false);
  return condition;
}
