// The least and the greatest offset that an access reaches, built as IR.
//
// An offset that is linear in the counters of a box has its extremes in the corners. Whatever else
// varies (a choice, a remainder, the counter of a triangular loop) is replaced by each of its own
// extremes in turn, which is enough because the offset is linear in each occurrence of it. A
// replacement brings in only what the atom was computed from, or the counters of loops further out,
// so this ends. What cannot be bounded, such as a load, leaves the range unknown.
//
// Conditions such as `i > 0` trim the box. To overlook one only makes the range wider, so a fact
// that may be wrong is just not applied, and `is_reached` is given up.
//
// Arithmetic that may wrap equals its unbounded polynomial less a constant, if all of its results
// lie in one lap. Whether they do is known only at launch. A range that is wrong otherwise adds
// that case to the analysis's doubt, which the caller must test.
//
// Offsets are compared as signed numbers. This relies on no product of a stride and a trip count
// overflowing 64 bits, and on no offset that is reached being as large as `far`.
#include "middle/loops/ranges.h"

#include "middle/loops/conditions.h"
#include "middle/loops/facts.h"
#include "middle/loops/guards.h"

#include <assert.h>

enum {
  MOST_BOXES = 64,  // each choice doubles them, and so the code that is built
  MOST_UNEQUAL = 2, // iterations that `!=` can take off one end of a loop
};
// The empty range runs from far to -far. An address can be added to either.
static const int64_t far = INT64_MAX / 4;

typedef struct Search {
  Affine *affine;
  Value access;
  Fact *facts;
  Value runs; // what the access needs of the invariants
  int boxes;
  Range range;
} Search;

static bool add_offset(Search *search, Polynomial offset);

static void add_doubt(Affine *affine, Value doubt) {
  affine->doubt = affine->doubt ? ir_or(affine->doubt, doubt) : doubt;
}

// Gives the doubt so far, and starts afresh from an earlier one.
static Value swap_doubt(Affine *affine, Value earlier) {
  Value doubt = affine->doubt ? affine->doubt : ir_bool(false);
  affine->doubt = earlier;
  return doubt;
}

// Whether the atom is computed in a loop that the access is in, and so has not been left behind.
static bool is_computed_around(const Search *search, Value atom) {
  const Loop *loop = loop_around_value(search->affine->forest, atom);
  return loop && loop_has(loop, search->access);
}

// A loop's header runs once more than its body, with a counter that is past the last.
static bool is_in_header(const Search *search, const Loop *loop) {
  return loop->header == ir_block_of(search->access);
}

static bool is_triangular(const Affine *affine, const Loop *loop) {
  return loop->trips && !affine_is_invariant(affine, loop->trips);
}

static Polynomial distance_of(Affine *affine, const Loop *loop) {
  return affine_value_in(affine, loop->distance, ir_terminator(loop->header));
}

// ---- The range of a polynomial, under the facts so far ----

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
      fact_clamp(search.affine, &fact, polynomial, &search.range.least, &search.range.greatest);
  return (Range){ir_select(search.runs, search.range.least, ir_int64(far)),
                 ir_select(search.runs, search.range.greatest, ir_int64(-far)),
                 search.range.is_reached};
}

// ---- Arithmetic that may wrap ----

// The multiple of 2^bits that wrapping takes from a number.
static Value build_lap(const Wrap *wrap, Value number) {
  assert(wrap->bits < 64);
  int64_t size = (int64_t)1 << wrap->bits;
  return ir_and(ir_add(number, ir_int64(wrap->is_signed ? size / 2 : 0)), ir_int64(-size));
}

static Polynomial unwrap(const Search *search, Polynomial polynomial, bool in_any_lap);

// What an atom equals, in whichever lap it lies or else in the first. False if that is not known.
static bool unwrap_atom(const Search *search, Value atom, bool in_any_lap, Polynomial *equal) {
  Affine *affine = search->affine;
  Wrap wrap;
  if (!is_computed_around(search, atom) || !affine_wrap_of(affine, atom, &wrap))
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

// The loop around the access whose iterations the fact picks exactly, or null.
static const Loop *loop_trimmed_by(const Search *search, const Fact *fact) {
  const Loop *loop = fact_loop(search->affine, fact);
  if (!loop || !loop->trips || !loop_has(loop, search->access) ||
      is_triangular(search->affine, loop))
    return NULL;
  return loop;
}

static void add_fact(Search *search, Fact fact) {
  Shape shape = affine_shape(search->affine, fact.value);
  if (!shape.strides && fact.relation == RELATION_POSITIVE) {
    Value holds = condition_positive(polynomial_build(shape.rest));
    search->runs = ir_and(search->runs, ir_or(fact.doubt, holds));
  } else {
    arrput(search->facts, fact);
    if (!loop_trimmed_by(search, &fact))
      search->range.is_reached = ir_bool(false);
  }
  search->range.is_reached = ir_and(search->range.is_reached, condition_not(fact.doubt));
}

// A limit such as LONG_MAX would overflow in the sums that follow.
static Value build_is_huge(const Affine *affine, Polynomial polynomial) {
  const int64_t huge = (int64_t)1 << 48;
  Value rest = polynomial_build(affine_shape(affine, polynomial).rest);
  return ir_compare(LLVMIntUGT, ir_add(rest, ir_int64(huge)), ir_int64(2 * huge));
}

static Fact fact_of(LLVMIntPredicate predicate, Polynomial difference, Value doubt) {
  if (predicate == LLVMIntEQ)
    return (Fact){difference, RELATION_EQUAL, doubt};
  if (predicate == LLVMIntNE)
    return (Fact){difference, RELATION_UNEQUAL, doubt};
  if (predicate_includes_end(predicate))
    return (Fact){polynomial_plus(difference, 1), RELATION_POSITIVE, doubt};
  return (Fact){difference, RELATION_POSITIVE, doubt};
}

// The operands are read as signed numbers. If the larger is not negative, an unsigned comparison
// says the same of them, and that the smaller is not negative either.
static bool learn_comparison(Search *search, Value test, bool holds) {
  Affine *affine = search->affine;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  if (!holds)
    predicate = predicate_negated(predicate);
  bool is_ordered = predicate_is_ordered(predicate);
  bool is_unsigned = is_ordered && !predicate_is_signed(predicate);
  unsigned side = is_ordered && !predicate_is_greater(predicate); // of the larger operand
  Value earlier = swap_doubt(affine, NULL);
  Polynomial larger = unwrap(search, affine_operand(affine, test, side), true);
  Polynomial smaller = unwrap(search, affine_operand(affine, test, !side), true);
  Value least = is_unsigned ? range_of(search, larger).least : ir_int64(0);
  Value doubt = swap_doubt(affine, earlier);
  if (!least)
    return false;
  doubt = ir_or(doubt, condition_negative(least));
  if (ir_width_of(LLVMGetOperand(test, 0)) == 64)
    doubt = ir_or(doubt, ir_or(build_is_huge(affine, larger), build_is_huge(affine, smaller)));
  add_fact(search, fact_of(predicate, polynomial_difference(larger, smaller), doubt));
  if (is_unsigned)
    add_fact(search, (Fact){polynomial_plus(smaller, 1), RELATION_POSITIVE, doubt});
  return true;
}

static bool has_usual_width(Value number) {
  return ir_width_of(number) >= 8 && ir_width_of(number) <= 64;
}

static bool compares_numbers(Value test) {
  return ir_is(test, LLVMICmp) && ir_is_integer(LLVMGetOperand(test, 0)) &&
         has_usual_width(LLVMGetOperand(test, 0));
}

static void learn(Search *search, Guard guard) {
  Value test = guard.condition;
  if (affine_is_invariant(search->affine, test))
    search->runs = ir_and(search->runs, guard.holds ? test : condition_not(test));
  else if (!compares_numbers(test) || !learn_comparison(search, test, guard.holds))
    search->range.is_reached = ir_bool(false);
}

// A triangle's distance may be positive where its test fails, by wrapping; never the reverse.
static void learn_loop(Search *search, const Loop *loop) {
  Affine *affine = search->affine;
  if (!loop->trips || is_in_header(search, loop))
    return;
  if (!is_triangular(affine, loop)) {
    search->runs = ir_and(search->runs, condition_positive(loop->trips));
    return;
  }
  search->range.is_reached = ir_bool(false);
  Value earlier = swap_doubt(affine, NULL);
  Polynomial distance = unwrap(search, distance_of(affine, loop), true);
  add_fact(search, (Fact){distance, RELATION_POSITIVE, swap_doubt(affine, earlier)});
}

static Search start_search(Affine *affine, Value access) {
  assert(!affine->bits); // a range needs every bit of its polynomials
  bool are_all;
  Guard *guards = guards_of(affine->forest, affine->scope, access, &are_all);
  Search search = {affine, access, .runs = ir_bool(true), .range.is_reached = ir_bool(are_all)};
  for (const Loop *loop = loop_around(affine->forest, ir_block_of(access)); loop;
       loop = loop->parent) {
    learn_loop(&search, loop);
    if (loop == affine->scope)
      break;
  }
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

// An iteration that is left out trims only once it has become an end.
static Window build_window(const Search *search, const Loop *loop) {
  Window window = {ir_int64(0), range_build_last(search->affine, loop)};
  for (int round = 0; window.last && round <= MOST_UNEQUAL; round++)
    FOR_EACH (fact, search->facts)
      if ((fact.relation == RELATION_UNEQUAL) == (round > 0))
        window = fact_trim(search->affine, &fact, loop, window);
  return window;
}

// The facts may also empty a loop that does not move the access, and so has not been `seen`. Only
// a range that may be sure to be reached needs to know.
static Value build_others_run(const Search *search, Set *seen, Value runs) {
  FOR_EACH (fact, search->facts) {
    const Loop *loop = loop_trimmed_by(search, &fact);
    if (!loop || !set_add(&seen, loop))
      continue;
    Window window = build_window(search, loop);
    if (window.last)
      runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
  }
  return runs;
}

static bool add_box(Search *search, const Shape *shape) {
  Value least = polynomial_build(shape->rest), greatest = least, runs = ir_bool(true);
  Set *seen = NULL;
  FOR_EACH (stride, shape->strides) {
    Window window = build_window(search, stride.loop);
    if (!window.last || is_in_header(search, stride.loop))
      return false;
    Value coefficient = polynomial_build(stride.coefficient);
    Value ends[] = {ir_multiply(coefficient, window.first), ir_multiply(coefficient, window.last)};
    least = ir_add(least, ir_min(ends[0], ends[1]));
    greatest = ir_add(greatest, ir_max(ends[0], ends[1]));
    runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
    set_add(&seen, stride.loop);
  }
  if (!search->affine->scope)
    runs = build_others_run(search, seen, runs);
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
    if (ir_is(division, LLVMUDiv))
      doubt = ir_or(doubt, condition_negative(range.least));
    add_doubt(affine, doubt);
    return (Range){build_safe_division(LLVMSDiv, range.least, divisor),
                   build_safe_division(LLVMSDiv, range.greatest, divisor)};
  }
  Value most = ir_subtract(ir_absolute(divisor), ir_int64(1)), least = ir_subtract(zero, most);
  Value greatest = ir_select(doubt, most, ir_min(ir_max(range.greatest, zero), most));
  if (ir_is(division, LLVMSRem))
    return (Range){ir_select(doubt, least, ir_max(ir_min(range.least, zero), least)), greatest};
  add_doubt(affine, condition_negative(divisor));
  return (Range){zero, ir_select(condition_negative(range.least), most, greatest)};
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
  if (!is_computed_around(search, atom) || !has_usual_width(atom))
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
        !is_in_header(search, stride.loop) && (!triangle || loop_is_within(stride.loop, triangle)))
      triangle = stride.loop;
  }
  if (!triangle)
    return ++search->boxes <= MOST_BOXES && add_box(search, &shape);
  Value counter = LLVMBasicBlockAsValue(triangle->header);
  return add_with(search, offset, counter, NULL) &&
         add_with(search, offset, counter, polynomial_plus(distance_of(affine, triangle), -1));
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
  if (!affine_is_invariant(affine, loop->stride))
    return NULL;
  Value most = build_greatest(affine, distance);
  if (!most)
    return NULL;
  return build_safe_division(LLVMUDiv, ir_max(ir_subtract(most, ir_int64(1)), ir_int64(0)),
                             loop->stride);
}
