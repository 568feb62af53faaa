// The least and the greatest offset that an access reaches, built as IR.
//
// An offset that is linear in the counters of a box has its extremes in the corners. Whatever else
// varies (a choice, a remainder, the counter of a triangular loop) is replaced by each of its own
// extremes in turn. Conditions such as `i > 0` trim the box. Arithmetic that may wrap is followed
// if all of its results lie in one lap.
//
// This relies on no product of a stride and a trip count overflowing 64 bits.
#include "middle/loops/ranges.h"

#include "middle/intrinsics.h"
#include "middle/loops/guards.h"

enum { MOST_BOXES = 64, MOST_UNEQUAL = 2 };
static const int64_t far = INT64_MAX / 4;

typedef enum Relation { RELATION_EQUAL, RELATION_UNEQUAL, RELATION_POSITIVE } Relation;

// Known where the access runs, unless the doubt holds: how a value compares with 0.
typedef struct Fact {
  Polynomial value;
  Relation relation;
  Value doubt;
} Fact;

typedef struct Search {
  Affine *affine;
  Value access;
  Fact *facts;
  Value runs; // what the access needs of the invariants
  int boxes;
  Range range;
} Search;

static bool add_offset(Search *search, Polynomial offset);

static Polynomial plus(Affine *affine, Polynomial polynomial, int64_t constant) {
  return polynomial_difference(polynomial, affine_value(affine, ir_int64(-constant)));
}

static Value build_not(Value condition) {
  return LLVMBuildNot(ir_builder, condition, "");
}

static Value is_negative(Value value) {
  return ir_compare(LLVMIntSLT, value, ir_int64(0));
}

static void add_doubt(Affine *affine, Value doubt) {
  affine->doubt = affine->doubt ? ir_or(affine->doubt, doubt) : doubt;
}

// Gives the doubt so far, and starts afresh from an earlier one.
static Value swap_doubt(Affine *affine, Value earlier) {
  Value doubt = affine->doubt ? affine->doubt : ir_bool(false);
  affine->doubt = earlier;
  return doubt;
}

static bool is_triangular(const Affine *affine, const Loop *loop) {
  return loop->trips && !affine_is_invariant(affine, loop->trips);
}

static Polynomial distance_of(Affine *affine, const Loop *loop) {
  return affine_value_in(affine, loop->distance, ir_terminator(loop->header));
}

// ---- The range of a polynomial, under the facts so far ----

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

// As `b * 64 + j < n` bounds `a[b * 64 + j]`.
static void clamp(const Affine *affine, Range *range, Polynomial offset, const Fact *fact) {
  int64_t ratio = fact->relation == RELATION_POSITIVE && affine_shape(affine, offset).strides
                      ? ratio_to(affine, offset, fact)
                      : 0;
  if (!ratio)
    return;
  Polynomial rest = polynomial_difference(offset, polynomial_multiple(fact->value, ratio));
  Value limit = ir_add(polynomial_build(rest), ir_int64(ratio));
  Value *end = ratio > 0 ? &range->least : &range->greatest;
  *end = ir_select(fact->doubt, *end, ratio > 0 ? ir_max(*end, limit) : ir_min(*end, limit));
}

static Range range_of(const Search *outer, Polynomial polynomial) {
  Search search = *outer;
  search.facts = NULL;
  FOR_EACH (fact, outer->facts)
    arrput(search.facts, fact);
  search.range = (Range){ir_int64(far), ir_int64(-far), outer->range.is_reached};
  if (!add_offset(&search, polynomial))
    return (Range){0};
  FOR_EACH (fact, search.facts)
    if (arrlen(affine_shape(search.affine, fact.value).strides) > 1)
      clamp(search.affine, &search.range, polynomial, &fact);
  return (Range){ir_select(search.runs, search.range.least, ir_int64(far)),
                 ir_select(search.runs, search.range.greatest, ir_int64(-far)),
                 search.range.is_reached};
}

// ---- Arithmetic that may wrap ----

// The multiple of 2^bits that wrapping takes from a number.
static Value build_lap(const Wrap *wrap, Value number) {
  int64_t size = (int64_t)1 << wrap->bits;
  return ir_and(ir_add(number, ir_int64(wrap->is_signed ? size / 2 : 0)), ir_int64(-size));
}

static Polynomial unwrap(const Search *search, Polynomial polynomial, bool in_any_lap);

// What an atom equals, in whichever lap it lies or else in the first. False if that is not known.
static bool unwrap_atom(const Search *search, Value atom, bool in_any_lap, Polynomial *equal) {
  Affine *affine = search->affine;
  const Loop *loop =
      LLVMIsAInstruction(atom) ? loop_around(affine->forest, ir_block_of(atom)) : NULL;
  Wrap wrap;
  if (!loop || !loop_has(loop, search->access) || !affine_wrap_of(affine, atom, &wrap))
    return false;
  Value earlier = swap_doubt(affine, NULL);
  *equal = unwrap(search, wrap.unbounded, in_any_lap);
  Range range = range_of(search, *equal);
  Value doubt = swap_doubt(affine, earlier);
  if (!range.least)
    return false;
  Value first = build_lap(&wrap, range.least), lap = in_any_lap ? first : ir_int64(0);
  Value strays = ir_or(ir_compare(LLVMIntNE, first, lap),
                       ir_compare(LLVMIntNE, build_lap(&wrap, range.greatest), lap));
  doubt = ir_or(doubt, ir_and(strays, ir_compare(LLVMIntSLE, range.least, range.greatest)));
  if (doubt == ir_bool(true))
    return false;
  add_doubt(affine, doubt);
  *equal = polynomial_difference(*equal, affine_value(affine, lap));
  return true;
}

static Polynomial unwrap(const Search *search, Polynomial polynomial, bool in_any_lap) {
  Shape shape = affine_shape(search->affine, polynomial);
  Set *seen = NULL;
  FOR_EACH (stride, shape.strides) {
    Polynomial equal, result = polynomial;
    if (!stride.loop && set_add(&seen, stride.unknown) &&
        unwrap_atom(search, stride.unknown, in_any_lap, &equal) &&
        polynomial_substitute(&result, stride.unknown, equal))
      polynomial = result;
  }
  return polynomial;
}

// ---- Facts ----

// The only loop that the value varies with, if it does so by 1 or -1 in each iteration.
static const Loop *only_loop(const Shape *shape, int64_t *slope) {
  bool is_simple = arrlen(shape->strides) == 1 &&
                   polynomial_is_constant(shape->strides[0].coefficient, slope) &&
                   (*slope == 1 || *slope == -1);
  return is_simple ? shape->strides[0].loop : NULL;
}

// The loop around the access whose iterations the fact picks exactly, or null.
static const Loop *loop_trimmed_by(const Search *search, const Fact *fact) {
  int64_t slope;
  Shape shape = affine_shape(search->affine, fact->value);
  const Loop *loop = only_loop(&shape, &slope);
  return loop && loop->trips && loop_has(loop, search->access) &&
                 !is_triangular(search->affine, loop)
             ? loop
             : NULL;
}

static void add_fact(Search *search, Fact fact) {
  Shape shape = affine_shape(search->affine, fact.value);
  if (!shape.strides && fact.relation == RELATION_POSITIVE) {
    Value holds = ir_compare(LLVMIntSGT, polynomial_build(shape.rest), ir_int64(0));
    search->runs = ir_and(search->runs, ir_or(fact.doubt, holds));
  } else {
    arrput(search->facts, fact);
    if (!loop_trimmed_by(search, &fact))
      search->range.is_reached = ir_bool(false);
  }
  search->range.is_reached = ir_and(search->range.is_reached, build_not(fact.doubt));
}

// A limit such as LONG_MAX would overflow in the sums that follow.
static Value build_is_huge(const Affine *affine, Polynomial polynomial) {
  const int64_t huge = (int64_t)1 << 48;
  Value rest = polynomial_build(affine_shape(affine, polynomial).rest);
  return ir_compare(LLVMIntUGT, ir_add(rest, ir_int64(huge)), ir_int64(2 * huge));
}

// The operands are read as signed numbers. If the larger is not negative, an unsigned comparison
// says the same of them, and that the smaller is not negative either.
static bool learn_comparison(Search *search, Value test, bool holds) {
  Affine *affine = search->affine;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  bool is_ordered = predicate > LLVMIntNE, is_unsigned = is_ordered && predicate < LLVMIntSGT;
  unsigned order = (predicate - LLVMIntUGT) % 4; // >, >=, <, <=
  unsigned side = is_ordered && (order < 2) != holds;
  Value earlier = swap_doubt(affine, NULL);
  Polynomial larger = unwrap(search, affine_operand(affine, test, side), true);
  Polynomial smaller = unwrap(search, affine_operand(affine, test, !side), true);
  Value least = is_unsigned ? range_of(search, larger).least : ir_int64(0);
  Value doubt = swap_doubt(affine, earlier);
  if (!least)
    return false;
  doubt = ir_or(doubt, is_negative(least));
  if (ir_width_of(LLVMGetOperand(test, 0)) == 64)
    doubt = ir_or(doubt, ir_or(build_is_huge(affine, larger), build_is_huge(affine, smaller)));
  Fact fact = {polynomial_difference(larger, smaller), RELATION_POSITIVE, doubt};
  if (is_ordered)
    fact.value = plus(affine, fact.value, (order % 2 == 0) != holds);
  else
    fact.relation = (predicate == LLVMIntEQ) == holds ? RELATION_EQUAL : RELATION_UNEQUAL;
  add_fact(search, fact);
  if (is_unsigned)
    add_fact(search, (Fact){plus(affine, smaller, 1), RELATION_POSITIVE, doubt});
  return true;
}

static void learn(Search *search, Guard guard) {
  Value test = guard.condition, operand = ir_is(test, LLVMICmp) ? LLVMGetOperand(test, 0) : NULL;
  bool compares_numbers =
      operand && ir_is_integer(operand) && ir_width_of(operand) >= 8 && ir_width_of(operand) <= 64;
  if (affine_is_invariant(search->affine, test))
    search->runs = ir_and(search->runs, guard.holds ? test : build_not(test));
  else if (!compares_numbers || !learn_comparison(search, test, guard.holds))
    search->range.is_reached = ir_bool(false);
}

// A triangle's distance may be positive where its test fails, by wrapping; never the reverse.
static void learn_loop(Search *search, const Loop *loop) {
  Affine *affine = search->affine;
  if (!loop->trips || loop->header == ir_block_of(search->access))
    return;
  if (!is_triangular(affine, loop)) {
    search->runs = ir_and(search->runs, ir_compare(LLVMIntSGT, loop->trips, ir_int64(0)));
    return;
  }
  search->range.is_reached = ir_bool(false);
  Value earlier = swap_doubt(affine, NULL);
  Polynomial distance = unwrap(search, distance_of(affine, loop), true);
  add_fact(search, (Fact){distance, RELATION_POSITIVE, swap_doubt(affine, earlier)});
}

static Search start_search(Affine *affine, Value access) {
  bool are_all;
  Guard *guards = guards_of(affine->forest, affine->scope, access, &are_all);
  Search search = {affine, access, .runs = ir_bool(true), .range.is_reached = ir_bool(are_all)};
  for (const Loop *loop = loop_around(affine->forest, ir_block_of(access)); loop;
       loop = loop == affine->scope ? NULL : loop->parent)
    learn_loop(&search, loop);
  FOR_EACH (guard, guards)
    learn(&search, guard);
  int unequal = 0;
  FOR_EACH (fact, search.facts)
    unequal += fact.relation == RELATION_UNEQUAL;
  if (unequal > MOST_UNEQUAL)
    search.range.is_reached = ir_bool(false);
  return search;
}

// ---- Boxes ----

// The iterations of one loop in which the access runs.
typedef struct Window {
  Value first, last;
} Window;

static Value step_past(Value end, Value excluded, int64_t step) {
  return ir_select(ir_compare(LLVMIntEQ, end, excluded), ir_add(end, ir_int64(step)), end);
}

static Window trim(const Affine *affine, const Loop *loop, Window window, const Fact *fact) {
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

// An iteration that is left out trims only once it has become an end.
static Window build_window(const Search *search, const Loop *loop) {
  Window window = {ir_int64(0), range_build_last(search->affine, loop)};
  for (int round = 0; window.last && round <= MOST_UNEQUAL; round++)
    FOR_EACH (fact, search->facts)
      if ((fact.relation == RELATION_UNEQUAL) == (round > 0))
        window = trim(search->affine, loop, window, &fact);
  return window;
}

static bool add_box(Search *search, const Shape *shape) {
  Value least = polynomial_build(shape->rest), greatest = least, runs = ir_bool(true);
  Set *seen = NULL;
  FOR_EACH (stride, shape->strides) {
    Window window = build_window(search, stride.loop);
    if (!window.last || stride.loop->header == ir_block_of(search->access))
      return false;
    Value coefficient = polynomial_build(stride.coefficient);
    Value ends[] = {ir_multiply(coefficient, window.first), ir_multiply(coefficient, window.last)};
    least = ir_add(least, ir_min(ends[0], ends[1]));
    greatest = ir_add(greatest, ir_max(ends[0], ends[1]));
    runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
    set_add(&seen, stride.loop);
  }
  // The facts may also empty a loop that does not move the access.
  FOR_EACH (fact, search->affine->scope ? NULL : search->facts) {
    const Loop *loop = loop_trimmed_by(search, &fact);
    Window window = loop && set_add(&seen, loop) ? build_window(search, loop) : (Window){0};
    if (window.last)
      runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
  }
  Range *range = &search->range;
  range->least = ir_select(runs, ir_min(range->least, least), range->least);
  range->greatest = ir_select(runs, ir_max(range->greatest, greatest), range->greatest);
  return true;
}

// ---- What varies in other ways ----

static bool add_with(Search *search, Polynomial offset, Value atom, Polynomial replacement) {
  return polynomial_substitute(&offset, atom, replacement) && add_offset(search, offset);
}

static bool add_arm(Search *search, Polynomial offset, Value choice, unsigned arm) {
  Guard *guards = NULL;
  guards_add(&guards, LLVMGetOperand(choice, 0), arm == 1);
  ptrdiff_t known = arrlen(search->facts);
  Value runs = search->runs;
  Range before = search->range, *range = &search->range;
  FOR_EACH (guard, guards)
    learn(search, guard);
  if (!add_with(search, offset, choice, affine_operand(search->affine, choice, arm)))
    return false;
  range->least = ir_select(search->runs, range->least, before.least);
  range->greatest = ir_select(search->runs, range->greatest, before.greatest);
  arrsetlen(search->facts, (size_t)known);
  search->runs = runs;
  return true;
}

static bool is_remainder(Value division) {
  return ir_is(division, LLVMSRem) || ir_is(division, LLVMURem);
}

// A remainder is small whatever its dividend, which may be a hash that wraps.
static Range divide_range(Affine *affine, Value division, Range range, Value doubt) {
  Value divisor = ir_resize(LLVMGetOperand(division, 1), ir_i64), zero = ir_int64(0);
  if (!is_remainder(division)) {
    add_doubt(affine, ir_is(division, LLVMUDiv) ? ir_or(doubt, is_negative(range.least)) : doubt);
    return (Range){build_safe_division(LLVMSDiv, range.least, divisor),
                   build_safe_division(LLVMSDiv, range.greatest, divisor)};
  }
  Value most = ir_subtract(ir_absolute(divisor), ir_int64(1)), least = ir_subtract(zero, most);
  Value greatest = ir_select(doubt, most, ir_min(ir_max(range.greatest, zero), most));
  if (ir_is(division, LLVMSRem))
    return (Range){ir_select(doubt, least, ir_max(ir_min(range.least, zero), least)), greatest};
  add_doubt(affine, is_negative(divisor));
  return (Range){zero, ir_select(is_negative(range.least), most, greatest)};
}

static bool add_division(Search *search, Polynomial offset, Value division) {
  Affine *affine = search->affine;
  int64_t constant;
  Value divisor = LLVMGetOperand(division, 1);
  if (!affine_is_invariant(affine, divisor) ||
      !(is_remainder(division) || (ir_constant_of(divisor, &constant) && constant > 0)))
    return false;
  Value earlier = swap_doubt(affine, NULL);
  Range dividend = range_of(search, affine_operand(affine, division, 0));
  Value doubt = swap_doubt(affine, earlier);
  Wrap wrap;
  if (!dividend.least && !affine_wrap_of(affine, LLVMGetOperand(division, 0), &wrap))
    return false;
  if (!dividend.least) {
    dividend = (Range){ir_int64(0), ir_int64(0)};
    doubt = ir_bool(true);
  }
  Value runs = ir_or(doubt, ir_compare(LLVMIntSLE, dividend.least, dividend.greatest));
  Range result = divide_range(affine, division, dividend, doubt);
  Range before = search->range, *range = &search->range;
  if (affine->doubt == ir_bool(true) ||
      !add_with(search, offset, division, affine_value(affine, result.least)) ||
      !add_with(search, offset, division, affine_value(affine, result.greatest)))
    return false;
  range->least = ir_select(runs, range->least, before.least);
  range->greatest = ir_select(runs, range->greatest, before.greatest);
  return true;
}

static bool add_unknown(Search *search, Polynomial offset, Value atom) {
  Polynomial equal;
  if (unwrap_atom(search, atom, true, &equal))
    return add_with(search, offset, atom, equal);
  const Loop *loop =
      LLVMIsAInstruction(atom) ? loop_around(search->affine->forest, ir_block_of(atom)) : NULL;
  if (!loop || !loop_has(loop, search->access) || ir_width_of(atom) < 8 || ir_width_of(atom) > 64)
    return false;
  search->range.is_reached = ir_bool(false);
  if (ir_is(atom, LLVMSelect))
    return add_arm(search, offset, atom, 1) && add_arm(search, offset, atom, 2);
  return (is_remainder(atom) || ir_is(atom, LLVMSDiv) || ir_is(atom, LLVMUDiv)) &&
         add_division(search, offset, atom);
}

static bool add_offset(Search *search, Polynomial offset) {
  Affine *affine = search->affine;
  Shape shape = affine_shape(affine, offset);
  const Loop *triangle = NULL;
  FOR_EACH (stride, shape.strides) {
    if (!stride.loop)
      return add_unknown(search, offset, stride.unknown);
    if (is_triangular(affine, stride.loop) && stride.loop->stride == ir_int64(1) &&
        stride.loop->header != ir_block_of(search->access) &&
        (!triangle || loop_is_within(stride.loop, triangle)))
      triangle = stride.loop;
  }
  if (!triangle)
    return ++search->boxes <= MOST_BOXES && add_box(search, &shape);
  Value counter = LLVMBasicBlockAsValue(triangle->header);
  return add_with(search, offset, counter, NULL) &&
         add_with(search, offset, counter, plus(affine, distance_of(affine, triangle), -1));
}

Range range_build(Affine *affine, Value access, Polynomial offset) {
  Search search = start_search(affine, access);
  Value earlier = affine->doubt;
  Range range = range_of(&search, unwrap(&search, offset, true));
  if (!range.least)
    affine->doubt = earlier;
  return range;
}

static bool has_wraps(const Affine *affine, Polynomial polynomial) {
  Shape shape = affine_shape(affine, polynomial);
  Wrap wrap;
  FOR_EACH (stride, shape.strides)
    if (!stride.loop && affine_wrap_of(affine, stride.unknown, &wrap))
      return true;
  return false;
}

Polynomial range_unwrap(Affine *affine, Value access, Polynomial offset) {
  if (!has_wraps(affine, offset))
    return offset;
  Search search = start_search(affine, access);
  return unwrap(&search, offset, false);
}

// ---- Counters ----

static Value build_greatest(Affine *affine, Polynomial polynomial) {
  Shape shape = affine_shape(affine, polynomial);
  Value greatest = polynomial_build(shape.rest);
  FOR_EACH (stride, shape.strides) {
    Value last = range_build_last(affine, stride.loop);
    if (!last)
      return NULL;
    greatest = ir_add(greatest,
                      ir_multiply(ir_max(polynomial_build(stride.coefficient), ir_int64(0)), last));
  }
  return greatest;
}

Value range_build_last(Affine *affine, const Loop *loop) {
  if (!loop || !loop->trips)
    return NULL;
  if (affine_is_invariant(affine, loop->trips))
    return ir_max(ir_subtract(loop->trips, ir_int64(1)), ir_int64(0));
  Polynomial distance =
      range_unwrap(affine, ir_terminator(loop->preheader), distance_of(affine, loop));
  Value most = affine_is_invariant(affine, loop->stride) ? build_greatest(affine, distance) : NULL;
  return most ? build_safe_division(LLVMUDiv, ir_max(ir_subtract(most, ir_int64(1)), ir_int64(0)),
                                    loop->stride)
              : NULL;
}
