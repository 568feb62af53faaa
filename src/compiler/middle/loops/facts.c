// What a comparison that is known to hold says about a counter or an offset.
#include "middle/loops/facts.h"

// The only loop that the value varies with, if it does so by 1 or -1 in each iteration.
static const Loop *only_loop(const Shape *shape, int64_t *slope) {
  bool is_simple = arrlen(shape->strides) == 1 &&
                   polynomial_is_constant(shape->strides[0].coefficient, slope) &&
                   (*slope == 1 || *slope == -1);
  return is_simple ? shape->strides[0].loop : NULL;
}

const Loop *fact_loop(const Affine *affine, const Fact *fact) {
  int64_t slope;
  Shape shape = affine_shape(affine, fact->value);
  return only_loop(&shape, &slope);
}

static Value step_past(Value end, Value excluded, int64_t step) {
  return ir_select(ir_compare(LLVMIntEQ, end, excluded), ir_add(end, ir_int64(step)), end);
}

// The fact is rest + slope * counter, which is 0 in the iteration `root`.
Window fact_trim(const Affine *affine, const Fact *fact, const Loop *loop, Window window) {
  int64_t slope = 0;
  Shape shape = affine_shape(affine, fact->value);
  if (only_loop(&shape, &slope) != loop)
    return window;
  Value root = ir_multiply(polynomial_build(shape.rest), ir_int64(-slope));
  Window trimmed = window;
  if (fact->relation == RELATION_EQUAL)
    trimmed = (Window){ir_max(window.first, root), ir_min(window.last, root)};
  else if (fact->relation == RELATION_UNEQUAL)
    trimmed = (Window){step_past(window.first, root, 1), step_past(window.last, root, -1)};
  else if (slope > 0)
    trimmed.first = ir_max(window.first, ir_add(root, ir_int64(1)));
  else
    trimmed.last = ir_min(window.last, ir_subtract(root, ir_int64(1)));
  return (Window){ir_select(fact->doubt, window.first, trimmed.first),
                  ir_select(fact->doubt, window.last, trimmed.last)};
}

// The constant by which the fact varies less than the offset, or 0.
static int64_t ratio_to(const Affine *affine, Polynomial offset, const Fact *fact) {
  FOR_EACH (own, fact->value)
    FOR_EACH (term, offset) {
      if (!term.count || !terms_match(&own, &term) || own.factor == INT64_MIN ||
          term.factor == INT64_MIN || term.factor % own.factor)
        continue;
      int64_t ratio = term.factor / own.factor;
      Polynomial rest = polynomial_difference(offset, polynomial_multiple(fact->value, ratio));
      if (!affine_shape(affine, rest).strides)
        return ratio;
    }
  return 0;
}

// The offset is rest + ratio * fact, and the fact is at least 1.
void fact_clamp(const Affine *affine, const Fact *fact, Polynomial offset, Value *least,
                Value *greatest) {
  if (fact->relation != RELATION_POSITIVE || !affine_shape(affine, offset).strides)
    return;
  int64_t ratio = ratio_to(affine, offset, fact);
  if (!ratio)
    return;
  Polynomial rest = polynomial_difference(offset, polynomial_multiple(fact->value, ratio));
  Value limit = ir_add(polynomial_build(rest), ir_int64(ratio));
  if (ratio > 0)
    *least = ir_select(fact->doubt, *least, ir_max(*least, limit));
  else
    *greatest = ir_select(fact->doubt, *greatest, ir_min(*greatest, limit));
}
