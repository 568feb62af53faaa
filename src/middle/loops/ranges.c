// The least and the greatest offset that an access reaches, built as IR.
//
// An offset that is linear in the counters of a box has its extremes in the corners. Whatever else
// varies (a choice, a remainder, the counter of a triangular loop) is replaced by each of its own
// extremes in turn. Conditions such as `i > 0` trim the box.
#include "middle/loops/ranges.h"

#include "middle/intrinsics.h"

enum { MOST_BOXES = 64 };
static const int64_t far = INT64_MAX / 4;

typedef enum Relation { RELATION_EQUAL, RELATION_UNEQUAL, RELATION_POSITIVE } Relation;

// Known to hold where the access runs: how a value compares with 0.
typedef struct Fact {
  Polynomial value;
  Relation relation;
} Fact;

typedef struct Search {
  Affine *affine;
  Value access;
  Fact *facts;
  int boxes;
  Range range;
} Search;

static Polynomial plus(Affine *affine, Polynomial polynomial, int64_t constant) {
  return polynomial_difference(polynomial, affine_value(affine, ir_int64(-constant)));
}

static void add_fact(Search *search, Polynomial value, Relation relation) {
  arrput(search->facts, ((Fact){value, relation}));
}

// An unsigned limit with its top bit set, such as SIZE_MAX, is no limit at all.
static Polynomial unsigned_limit(Affine *affine, Value limit) {
  limit = ir_resize(limit, ir_i64);
  return affine_value(affine,
                      ir_select(ir_compare(LLVMIntSLT, limit, ir_int64(0)), ir_int64(far), limit));
}

static void learn_comparison(Search *search, Value test, bool holds) {
  Affine *affine = search->affine;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  if (predicate <= LLVMIntNE) {
    add_fact(
        search,
        polynomial_difference(affine_operand(affine, test, 0), affine_operand(affine, test, 1)),
        (predicate == LLVMIntEQ) == holds ? RELATION_EQUAL : RELATION_UNEQUAL);
    return;
  }
  unsigned order = (predicate - LLVMIntUGT) % 4; // >, >=, <, <=
  unsigned side = (order < 2) != holds;
  Value operand = LLVMGetOperand(test, side);
  Polynomial larger = affine_operand(affine, test, side);
  if (predicate < LLVMIntSGT && affine_is_invariant(affine, operand))
    larger = unsigned_limit(affine, operand);
  else if (predicate < LLVMIntSGT && !ir_is(operand, LLVMPHI))
    return; // it may be the larger only because it has wrapped
  Polynomial difference = polynomial_difference(larger, affine_operand(affine, test, !side));
  add_fact(search, plus(affine, difference, (order % 2 == 0) != holds), RELATION_POSITIVE);
}

static void learn(Search *search, Value condition, bool holds) {
  bool is_choice = ir_is(condition, LLVMSelect);
  bool is_and =
      ir_is(condition, LLVMAnd) || (is_choice && LLVMGetOperand(condition, 2) == ir_bool(false));
  bool is_or =
      ir_is(condition, LLVMOr) || (is_choice && LLVMGetOperand(condition, 1) == ir_bool(true));
  if (holds ? is_and : is_or) {
    learn(search, LLVMGetOperand(condition, 0), holds);
    learn(search, LLVMGetOperand(condition, is_choice && !holds ? 2 : 1), holds);
  } else if (ir_is(condition, LLVMICmp) && ir_is_integer(LLVMGetOperand(condition, 0))) {
    learn_comparison(search, condition, holds);
  }
}

static void learn_branches(Search *search, const Loop *outermost) {
  const Forest *forest = search->affine->forest;
  FOR_EACH (block, outermost->blocks) {
    Value branch = ir_terminator(block);
    if (!ir_is(branch, LLVMBr) || !LLVMIsConditional(branch) ||
        shim_loop_header(forest->analyses, block) == block)
      continue;
    FOR_EACH_OF (target, ir_successors(block))
      if (shim_dominates(forest->analyses, target, ir_block_of(search->access)) &&
          arrlen(ir_predecessors(target)) == 1)
        learn(search, LLVMGetCondition(branch), target == LLVMGetSuccessor(branch, 0));
  }
}

static bool is_triangular(const Affine *affine, const Loop *loop) {
  return loop->trips && !affine_is_invariant(affine, loop->trips);
}

static Polynomial distance_of(Affine *affine, const Loop *loop) {
  return affine_value_in(affine, loop->distance, ir_terminator(loop->header));
}

// The only loop that the value varies with, if it does so by 1 or -1 in each iteration.
static const Loop *only_loop(const Shape *shape, int64_t *slope) {
  bool is_simple = arrlen(shape->strides) == 1 &&
                   polynomial_is_constant(shape->strides[0].coefficient, slope) &&
                   (*slope == 1 || *slope == -1);
  return is_simple ? shape->strides[0].loop : NULL;
}

// Returns the condition that none of the loops around the access is empty throughout.
static Value learn_loops(Search *search) {
  Affine *affine = search->affine;
  Value runs = ir_bool(true);
  for (const Loop *loop = loop_around(affine->forest, ir_block_of(search->access)); loop;
       loop = loop->parent) {
    bool is_in_body = loop->trips && loop->header != ir_block_of(search->access);
    if (is_in_body && is_triangular(affine, loop)) {
      int64_t slope;
      Shape shape = affine_shape(affine, distance_of(affine, loop));
      const Loop *outer = only_loop(&shape, &slope);
      search->range.is_tight &= outer && !is_triangular(affine, outer);
      add_fact(search, distance_of(affine, loop), RELATION_POSITIVE);
    } else if (is_in_body) {
      runs = ir_and(runs, ir_compare(LLVMIntSGT, loop->trips, ir_int64(0)));
    }
    if (loop == affine->scope || !loop->parent) {
      learn_branches(search, loop);
      break;
    }
  }
  return runs;
}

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
  if (fact->relation == RELATION_EQUAL)
    return (Window){ir_max(window.first, root), ir_min(window.last, root)};
  if (fact->relation == RELATION_UNEQUAL)
    return (Window){step_past(window.first, root, 1), step_past(window.last, root, -1)};
  Value nearest = ir_add(root, ir_int64(slope));
  return slope > 0 ? (Window){ir_max(window.first, nearest), window.last}
                   : (Window){window.first, ir_min(window.last, nearest)};
}

static bool add_box(Search *search, const Shape *shape) {
  Value least = polynomial_build(shape->rest), greatest = least, runs = ir_bool(true);
  FOR_EACH (stride, shape->strides) {
    Window window = {ir_int64(0), affine_build_last(search->affine, stride.loop)};
    if (!window.last || stride.loop->header == ir_block_of(search->access))
      return false;
    search->range.is_tight &= !is_triangular(search->affine, stride.loop);
    FOR_EACH (fact, search->facts)
      window = trim(search->affine, stride.loop, window, &fact);
    Value coefficient = polynomial_build(stride.coefficient);
    Value ends[] = {ir_multiply(coefficient, window.first), ir_multiply(coefficient, window.last)};
    least = ir_add(least, ir_min(ends[0], ends[1]));
    greatest = ir_add(greatest, ir_max(ends[0], ends[1]));
    runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
  }
  Range *range = &search->range;
  range->least = ir_select(runs, ir_min(range->least, least), range->least);
  range->greatest = ir_select(runs, ir_max(range->greatest, greatest), range->greatest);
  return true;
}

static bool add_offset(Search *search, Polynomial offset);

static bool add_with(Search *search, Polynomial offset, Value atom, Polynomial replacement) {
  return polynomial_substitute(&offset, atom, replacement) && add_offset(search, offset);
}

static bool add_choice(Search *search, Polynomial offset, Value choice) {
  ptrdiff_t known = arrlen(search->facts);
  for (unsigned arm = 1; arm <= 2; arm++) {
    learn(search, LLVMGetOperand(choice, 0), arm == 1);
    if (!add_with(search, offset, choice, affine_operand(search->affine, choice, arm)))
      return false;
    arrsetlen(search->facts, (size_t)known);
  }
  return true;
}

static bool is_remainder(Value division) {
  return ir_is(division, LLVMSRem) || ir_is(division, LLVMURem);
}

static Range divide_range(Value division, Range range) {
  Value divisor = ir_resize(LLVMGetOperand(division, 1), ir_i64), zero = ir_int64(0);
  if (!is_remainder(division))
    return (Range){build_safe_division(LLVMSDiv, range.least, divisor),
                   build_safe_division(LLVMSDiv, range.greatest, divisor)};
  Value most = ir_subtract(ir_absolute(divisor), ir_int64(1));
  Value greatest = ir_min(ir_max(range.greatest, zero), most);
  if (ir_is(division, LLVMURem))
    return (Range){zero, ir_select(ir_compare(LLVMIntSLT, range.least, zero), most, greatest)};
  return (Range){ir_max(ir_min(range.least, zero), ir_subtract(zero, most)), greatest};
}

static bool add_division(Search *search, Polynomial offset, Value division) {
  Affine *affine = search->affine;
  int64_t constant;
  Value divisor = LLVMGetOperand(division, 1);
  Range before = search->range, *range = &search->range;
  *range = (Range){ir_int64(far), ir_int64(-far), before.is_tight};
  if (!affine_is_invariant(affine, divisor) ||
      !(is_remainder(division) || (ir_constant_of(divisor, &constant) && constant > 0)) ||
      !add_offset(search, affine_operand(affine, division, 0)))
    return false;
  Value runs = ir_compare(LLVMIntSLE, range->least, range->greatest);
  Range result = divide_range(division, *range);
  *range = (Range){before.least, before.greatest, range->is_tight};
  if (!add_with(search, offset, division, affine_value(affine, result.least)) ||
      !add_with(search, offset, division, affine_value(affine, result.greatest)))
    return false;
  range->least = ir_select(runs, range->least, before.least);
  range->greatest = ir_select(runs, range->greatest, before.greatest);
  return true;
}

static bool add_unknown(Search *search, Polynomial offset, Value atom) {
  const Loop *loop =
      LLVMIsAInstruction(atom) ? loop_around(search->affine->forest, ir_block_of(atom)) : NULL;
  if (!loop || !loop_has(loop, search->access) || LLVMGetIntTypeWidth(LLVMTypeOf(atom)) < 32)
    return false;
  if (ir_is(atom, LLVMSelect))
    return add_choice(search, offset, atom);
  // Any other unsigned dividend may have wrapped, as a hash does.
  bool divides_index = ir_is(atom, LLVMUDiv) && ir_is(LLVMGetOperand(atom, 0), LLVMPHI);
  return (is_remainder(atom) || ir_is(atom, LLVMSDiv) || divides_index) &&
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
  Search search = {affine, access, .range = {ir_int64(far), ir_int64(-far), true}};
  Value runs = learn_loops(&search);
  if (!add_offset(&search, offset))
    return (Range){0};
  return (Range){ir_select(runs, search.range.least, ir_int64(far)),
                 ir_select(runs, search.range.greatest, ir_int64(-far)), search.range.is_tight};
}
