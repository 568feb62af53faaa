// Flang gives `maxval` a running value that also tells whether there has been a number, or any
// element at all. Here that becomes two plain reductions.
#include "middle/loops/array_reductions.h"

#include "middle/flang.h"
#include "middle/loops/choices.h"
#include "middle/unit.h"

#include <math.h>

static Value compare(LLVMRealPredicate predicate, Value first, Value second) {
  return LLVMBuildFCmp(ir_builder, predicate, first, second, "");
}

// step = is_first | x > running | (running != running & x == x) ? x : running
typedef struct Extreme {
  Value step, element, running;
  Value is_first; // only under a mask
  LLVMRealPredicate order;
  Value *joins;    // list: the phis and selects that lead from the step back to it
  ValueMap *flags; // each one's twin that `is_first` goes through
  Value start;     // under a mask: the result if it lets nothing through
} Extreme;

// In `maxloc` the test also decides the place, and places.c takes that as it is.
static bool match_step(Value step, Extreme *extreme) {
  Value test = ir_is(ir_operand_if(step, LLVMSelect, 0), LLVMOr);
  if (!test || arrlen(ir_users(test)) > 1)
    return false;
  *extreme = (Extreme){step, LLVMGetOperand(step, 1), LLVMGetOperand(step, 2)};
  if (ir_is(LLVMGetOperand(test, 0), LLVMOr)) {
    extreme->is_first = LLVMGetOperand(test, 1);
    test = LLVMGetOperand(test, 0);
  }
  Value exceeds = flang_exceeds_or_replaces_nan(test);
  if (!exceeds)
    return false;
  extreme->order = LLVMGetFCmpPredicate(exceeds);
  return LLVMGetOperand(exceeds, 0) == extreme->element &&
         LLVMGetOperand(exceeds, 1) == extreme->running;
}

// A mask with nothing to compute leaves a select where there was a phi.
static Set *find_joins(Extreme *extreme) {
  Set *after = NULL, *joins = NULL;
  Value *pending = NULL;
  arrput(pending, extreme->step);
  FOR_EACH (value, pending)
    FOR_EACH_OF (user, ir_users(value))
      if (ir_is_choice(user) && user != extreme->step && set_add(&after, user))
        arrput(pending, user);
  if (set_has(after, extreme->running) && set_add(&joins, extreme->running))
    arrput(extreme->joins, extreme->running);
  FOR_EACH (join, extreme->joins)
    FOR_EACH_OF (operand, ir_operands(join))
      if (set_has(after, operand) && set_add(&joins, operand))
        arrput(extreme->joins, operand);
  return joins;
}

// Whether `is_first` is true from a constant start until the first step, and false from then on.
static bool find_flags(Extreme *extreme, Set *joins) {
  map_put(&extreme->flags, extreme->step, ir_bool(false));
  map_put(&extreme->flags, extreme->running, extreme->is_first);
  FOR_EACH (join, extreme->joins) {
    Value flag = map_get(extreme->flags, join);
    if (!choice_is_twin(join, flag))
      return false;
    for (int i = choice_first_operand(join); i < LLVMGetNumOperands(join); i++) {
      Value value = LLVMGetOperand(join, i);
      Value twin = choice_operand_beside(join, flag, i);
      if (set_has(joins, value) && !map_get(extreme->flags, value))
        map_put(&extreme->flags, value, twin);
      if (LLVMIsAConstantFP(value) && !extreme->start)
        extreme->start = value;
      if (twin != (value == extreme->start ? ir_bool(true) : map_get(extreme->flags, value)))
        return false;
    }
  }
  return extreme->start;
}

// The running value in parts: the extreme of the numbers, and what has been seen.
enum { SEEN_NOTHING, SEEN_NAN, SEEN_NUMBER };
typedef struct Parts {
  ValueMap *best, *seen;
} Parts;

static Value build_seen(Value value) {
  return ir_select(compare(LLVMRealOEQ, value, value), ir_int32(SEEN_NUMBER), ir_int32(SEEN_NAN));
}

static Value worst_value(const Extreme *extreme) {
  return LLVMConstReal(LLVMTypeOf(extreme->step),
                       extreme->order == LLVMRealOGT ? -INFINITY : INFINITY);
}

// A value from outside is the first element, or under a mask stands for none.
static void connect(const Extreme *extreme, const Parts *parts, Value join, int i) {
  Value value = LLVMGetOperand(join, i), own = map_get(parts->best, join);
  Value best = map_get(parts->best, value), seen = map_get(parts->seen, value);
  if (!best && extreme->start) {
    best = worst_value(extreme);
    seen = ir_int32(SEEN_NOTHING);
  } else if (!best) {
    ir_before(choice_position(join, own, i));
    best = ir_select(compare(LLVMRealOEQ, value, value), value, worst_value(extreme));
    seen = build_seen(value);
  }
  choice_set(join, own, i, best);
  choice_set(join, map_get(parts->seen, join), i, seen);
}

static Value build_whole(const Extreme *extreme, const Parts *parts, Value value) {
  Value seen = map_get(parts->seen, value);
  Value whole = ir_select(ir_compare(LLVMIntEQ, seen, ir_int32(SEEN_NUMBER)),
                          map_get(parts->best, value), LLVMConstReal(LLVMTypeOf(value), NAN));
  if (!extreme->start)
    return whole;
  return ir_select(ir_compare(LLVMIntEQ, seen, ir_int32(SEEN_NOTHING)), extreme->start, whole);
}

// Each use gets its own copy, so that those which are dead leave nothing in the loop.
static void replace_uses(const Extreme *extreme, const Parts *parts, Value value) {
  FOR_EACH_OF (user, ir_users(value))
    for (int i = 0; i < LLVMGetNumOperands(user) && !map_get(parts->best, user); i++)
      if (LLVMGetOperand(user, i) == value) {
        ir_before(ir_is(user, LLVMPHI) ? ir_terminator(LLVMGetIncomingBlock(user, i)) : user);
        LLVMSetOperand(user, i, build_whole(extreme, parts, value));
      }
}

static bool expand_extreme(Value step) {
  Extreme extreme;
  if (!match_step(step, &extreme))
    return false;
  Set *joins = find_joins(&extreme);
  if (!joins || (extreme.is_first && !find_flags(&extreme, joins)))
    return false;
  Parts parts = {0};
  FOR_EACH (join, extreme.joins) {
    map_put(&parts.best, join, choice_build_twin(join, LLVMTypeOf(join)));
    map_put(&parts.seen, join, choice_build_twin(join, ir_i32));
  }
  ir_before(step);
  Value best = map_get(parts.best, extreme.running);
  map_put(&parts.best, step,
          ir_select(compare(extreme.order, extreme.element, best), extreme.element, best));
  map_put(&parts.seen, step,
          ir_max(build_seen(extreme.element), map_get(parts.seen, extreme.running)));
  FOR_EACH (join, extreme.joins)
    for (int i = choice_first_operand(join); i < LLVMGetNumOperands(join); i++)
      connect(&extreme, &parts, join, i);
  FOR_EACH (join, extreme.joins)
    replace_uses(&extreme, &parts, join);
  replace_uses(&extreme, &parts, step);
  return true;
}

bool array_reductions_expand(Value function) {
  if (!unit_is_fortran())
    return false;
  bool changed = false;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    changed |= expand_extreme(instruction);
  return changed;
}
