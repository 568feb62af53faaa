// Values that one iteration hands to the next: reductions, last values, and true dependences.
#include "middle/loops/recurrence.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/info.h"
#include "middle/intrinsics.h"

typedef struct Walk {
  const Loop *loop; // null for the whole function
  Value start;
  Set *web;
  Value *steps;
  Value code, stranger; // stranger: the first user that does not fit
  bool as_truth;        // only whether it is zero counts
  bool is_flag;         // a C bool, which is 0 or 1
  bool drops_nan;       // a step replaces a running value that is a NaN
} Walk;

static void include(Walk *walk, Value value) {
  if (set_add(&walk->web, value))
    arrput(walk->steps, value);
}

static bool agree(Walk *walk, unsigned operation, NumberKind kind) {
  if (!walk->code)
    walk->code = reduction_code(operation, kind);
  bool is_ordered = operation == REDUCTION_MAX || operation == REDUCTION_MIN;
  return reduction_operator(walk->code) == operation &&
         (!is_ordered || reduction_kind(walk->code) == kind);
}

static NumberKind kind_of(Value value) {
  return ir_is_integer(value) ? NUMBER_SIGNED : NUMBER_REAL;
}

// `select (a > b), a, b` and its variants. A real may be widened for the comparison alone.
static bool is_extreme(Walk *walk, Value choice) {
  Value test = ir_is(choice, LLVMSelect) ? LLVMGetOperand(choice, 0) : NULL;
  if (!ir_is(test, LLVMICmp) && !ir_is(test, LLVMFCmp))
    return false;
  bool same = LLVMGetOperand(test, 0) == LLVMGetOperand(choice, 1) &&
              LLVMGetOperand(test, 1) == LLVMGetOperand(choice, 2);
  if (!same && (LLVMGetOperand(test, 0) != LLVMGetOperand(choice, 2) ||
                LLVMGetOperand(test, 1) != LLVMGetOperand(choice, 1)))
    return false;
  if (ir_is(test, LLVMFCmp)) {
    unsigned order = LLVMGetFCmpPredicate(test) & (LLVMRealOGT | LLVMRealOLT);
    return (order == LLVMRealOGT || order == LLVMRealOLT) &&
           agree(walk, (order == LLVMRealOGT) == same ? REDUCTION_MAX : REDUCTION_MIN, NUMBER_REAL);
  }
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  bool greater = predicate == LLVMIntSGT || predicate == LLVMIntSGE || predicate == LLVMIntUGT ||
                 predicate == LLVMIntUGE;
  return predicate > LLVMIntNE && LLVMTypeOf(choice) == LLVMTypeOf(walk->start) &&
         !ir_is_pointer(choice) &&
         agree(walk, greater == same ? REDUCTION_MAX : REDUCTION_MIN,
               predicate >= LLVMIntSGT ? NUMBER_SIGNED : NUMBER_UNSIGNED);
}

static bool fits_comparison(Walk *walk, Value test) {
  bool is_truth = ir_is(test, LLVMICmp) && LLVMGetICmpPredicate(test) == LLVMIntNE &&
                  LLVMIsNull(LLVMGetOperand(test, 1));
  walk->as_truth |= is_truth;
  FOR_EACH_OF (user, is_truth ? NULL : ir_users(test))
    if (!is_extreme(walk, user))
      return false;
  return true;
}

static bool fits_fold(Walk *walk, Value fold, Value from) {
  Value code = LLVMGetOperand(fold, 1);
  walk->code = walk->code ? walk->code : reduction_code_keeping_nan(code, false);
  walk->drops_nan |= code != reduction_code_keeping_nan(code, true);
  return from == LLVMGetOperand(fold, 2) && LLVMTypeOf(fold) == LLVMTypeOf(walk->start) &&
         agree(walk, reduction_operator(code), reduction_kind(code));
}

static NumberKind kind_compared_by(Value call) {
  if (call_has(call, CALLEE_SIGNED))
    return NUMBER_SIGNED;
  return call_has(call, CALLEE_UNSIGNED) ? NUMBER_UNSIGNED : NUMBER_REAL;
}

// An integer that is widened for a maximum would be cut short again, out of order.
static bool fits_call(Walk *walk, Value call, Value from) {
  if (intrinsic_of(call) == INTRINSIC_FOLD)
    return fits_fold(walk, call, from);
  if (ir_calls_intrinsic(call, "llvm.fmuladd"))
    return from == LLVMGetOperand(call, 2) && agree(walk, REDUCTION_ADD, NUMBER_REAL);
  walk->drops_nan = true;
  bool is_maximum = call_has(call, CALLEE_MAXIMUM);
  return (is_maximum || call_has(call, CALLEE_MINIMUM)) && ir_is_pure(call) &&
         (!ir_is_integer(call) || LLVMTypeOf(call) == LLVMTypeOf(walk->start)) &&
         agree(walk, is_maximum ? REDUCTION_MAX : REDUCTION_MIN, kind_compared_by(call));
}

static bool fits_logic(Walk *walk, Value user, unsigned bitwise, unsigned logical) {
  return agree(walk,
               LLVMTypeOf(user) == ir_i1 || (walk->is_flag && logical != REDUCTION_NEQV) ? logical
                                                                                         : bitwise,
               NUMBER_SIGNED);
}

static bool fits(Walk *walk, Value user, Value from) {
  switch (LLVMGetInstructionOpcode(user)) {
  case LLVMPHI: // another variable of the same loop would take it into the next iteration
    return !walk->loop || user == walk->start || ir_block_of(user) != walk->loop->header;
  case LLVMZExt:
  case LLVMFPExt:
    return true;
  case LLVMSExt:
    return LLVMTypeOf(from) != ir_i1;
  case LLVMFPTrunc:
    return ir_size_of(LLVMTypeOf(user)) >= ir_size_of(LLVMTypeOf(walk->start));
  case LLVMTrunc:
    walk->as_truth |= LLVMTypeOf(user) == ir_i1;
    walk->is_flag |= LLVMTypeOf(user) == ir_i1 && !unit_is_fortran();
    return LLVMTypeOf(user) == ir_i1 ||
           ir_size_of(LLVMTypeOf(user)) >= ir_size_of(LLVMTypeOf(walk->start));
  case LLVMSub:
  case LLVMFSub:
    return from == LLVMGetOperand(user, 0) && agree(walk, REDUCTION_ADD, kind_of(user));
  case LLVMAdd:
  case LLVMFAdd:
    return agree(walk, REDUCTION_ADD, kind_of(user));
  case LLVMMul:
  case LLVMFMul:
    return agree(walk, REDUCTION_MULTIPLY, kind_of(user));
  case LLVMAnd:
    return fits_logic(walk, user, REDUCTION_BIT_AND, REDUCTION_AND);
  case LLVMOr:
    return fits_logic(walk, user, REDUCTION_BIT_OR, REDUCTION_OR);
  case LLVMXor:
    return fits_logic(walk, user, REDUCTION_BIT_XOR, REDUCTION_NEQV);
  case LLVMICmp:
  case LLVMFCmp:
    return fits_comparison(walk, user);
  case LLVMSelect:
    return true;
  case LLVMCall:
    return fits_call(walk, user, from);
  default:
    return false;
  }
}

static bool select_is_sound(Walk *walk, Value choice) {
  bool in_test = set_has(walk->web, LLVMGetOperand(choice, 0));
  bool in_yes = set_has(walk->web, LLVMGetOperand(choice, 1)),
       in_no = set_has(walk->web, LLVMGetOperand(choice, 2));
  if (LLVMTypeOf(choice) == ir_i1 && in_test + in_yes + in_no == 1) {
    if (LLVMGetOperand(choice, 2) == ir_bool(false))
      return agree(walk, REDUCTION_AND, NUMBER_SIGNED);
    return LLVMGetOperand(choice, 1) == ir_bool(true) && agree(walk, REDUCTION_OR, NUMBER_SIGNED);
  }
  if (in_test && ir_is(LLVMGetOperand(choice, 0), LLVMFCmp))
    walk->drops_nan |= in_yes != !!(LLVMGetFCmpPredicate(LLVMGetOperand(choice, 0)) & LLVMRealUNO);
  return in_test ? in_yes != in_no && is_extreme(walk, choice) : in_yes && in_no;
}

// Each step must take the running result exactly once.
static bool is_sound(Walk *walk, Value step) {
  if (ir_is(step, LLVMSelect))
    return select_is_sound(walk, step);
  int inside = 0;
  FOR_EACH_OF (operand, ir_operands(step))
    inside += set_has(walk->web, operand);
  if (step == walk->start)
    return true;
  return inside == (ir_is(step, LLVMPHI) ? LLVMGetNumOperands(step) : 1);
}

static bool is_choice(Walk *walk, Value step) {
  return step == walk->start || ir_is(step, LLVMPHI) ||
         (ir_is(step, LLVMSelect) && !set_has(walk->web, LLVMGetOperand(step, 0)));
}

static Walk follow(const Loop *loop, Value start) {
  Walk walk = {.loop = loop, .start = start};
  include(&walk, start);
  FOR_EACH (step, walk.steps)
    FOR_EACH_OF (user, ir_users(step)) {
      bool is_outside = loop ? !loop_has(loop, user) : intrinsic_of(user) == INTRINSIC_RESULT;
      if (is_outside ? !loop || step == start : fits(&walk, user, step)) {
        if (!is_outside)
          include(&walk, user);
      } else if (!walk.stranger) {
        walk.stranger = user;
      }
    }
  return walk;
}

static bool is_real_extreme(Value code) {
  return reduction_kind(code) == NUMBER_REAL &&
         (reduction_operator(code) == REDUCTION_MAX || reduction_operator(code) == REDUCTION_MIN);
}

// Relies on the running value being used for nothing but its next value, by one associative
// operator. Reals are taken to be associative.
static bool is_reduction(Walk *walk) {
  FOR_EACH (step, walk->steps)
    if (walk->stranger || !is_sound(walk, step))
      return false;
  if (!walk->code || ir_is_pointer(walk->start) ||
      LLVMGetTypeKind(LLVMTypeOf(walk->start)) == LLVMStructTypeKind ||
      LLVMGetTypeKind(LLVMTypeOf(walk->start)) == LLVMVectorTypeKind)
    return false;
  if (is_real_extreme(walk->code))
    walk->code = reduction_code_keeping_nan(walk->code, !walk->drops_nan);
  return !walk->as_truth || reduction_operator(walk->code) >= REDUCTION_AND;
}

static bool can_be_folded(Type type) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMGetTypeKind(type) != LLVMArrayTypeKind &&
           ir_size_of(type) <= ir_size_of(bits_type());
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
    if (!can_be_folded(LLVMStructGetTypeAtIndex(type, i)))
      return false;
  return true;
}

// Relies on the old value being only kept or replaced, and never looked at.
static bool is_last_value(Walk *walk) {
  FOR_EACH (step, walk->steps)
    if (walk->stranger || !is_choice(walk, step))
      return false;
  return can_be_folded(LLVMTypeOf(walk->start));
}

static bool feeds_fold(const Loop *loop, Value value, int depth) {
  FOR_EACH_OF (user, ir_users(value)) {
    if (loop_has(loop, user))
      continue;
    if (intrinsic_of(user) == INTRINSIC_FOLD && LLVMGetOperand(user, 0) == loop->token &&
        LLVMGetOperand(user, 3) == value)
      return true;
    if (depth < 8 && (ir_is_pure(user) || ir_is(user, LLVMPHI)) &&
        feeds_fold(loop, user, depth + 1))
      return true;
  }
  return false;
}

static const Loop *outermost_associated(const Loop *loop) {
  while (loop->directive && loop->position)
    loop = loop->parent;
  return loop;
}

// An inner loop of a collapsed nest hands its result on to the outermost.
static bool is_declared(const Loop *loop, Value phi) {
  for (; loop != outermost_associated(loop); loop = loop->parent) {
    phi = ir_incoming(phi, loop->preheader);
    if (!ir_is(phi, LLVMPHI) || ir_block_of(phi) != loop->parent->header)
      return false;
  }
  return loop->directive && feeds_fold(loop, phi, 0);
}

static Recurrence classify(const Loop *loop, Value phi) {
  Walk walk = follow(loop, phi);
  Recurrence recurrence = {RECURRENCE_CARRIED, phi, loop};
  if (set_has(walk.web, ir_incoming(phi, loop->latch)) && is_reduction(&walk))
    recurrence.kind = RECURRENCE_REDUCTION;
  else if (is_last_value(&walk))
    recurrence.kind = RECURRENCE_LAST;
  recurrence.code = walk.code;
  recurrence.steps = walk.steps;
  recurrence.web = recurrence.kind == RECURRENCE_CARRIED ? NULL : walk.web;
  FOR_EACH_OF (user, ir_users(phi))
    if (loop_has(loop, user) && !is_choice(&walk, user))
      recurrence.reader = user;
  if (is_declared(loop, phi))
    recurrence.kind = RECURRENCE_DECLARED;
  return recurrence;
}

Recurrence *recurrences_of(const Loop *loop) {
  Recurrence *list = NULL;
  FOR_EACH_OF (phi, ir_phis(loop->header))
    if (phi != loop->counter && !loop_induction(loop, phi))
      arrput(list, classify(loop, phi));
  return list;
}

bool recurrence_has_name(const Recurrence *recurrence) {
  return memory_variable_name(recurrence->loop->region, recurrence->phi);
}

const char *recurrence_name(const Recurrence *recurrence) {
  const char *name = memory_variable_name(recurrence->loop->region, recurrence->phi);
  return name ? name : "a temporary";
}

static void replace_after(const Loop *loop, Value phi, Value *users, Value replacement) {
  FOR_EACH (user, users)
    if (!loop_has(loop, user))
      ir_replace_operand(user, phi, replacement);
}

// Says which operand of each step of a real maximum is the new number, and that there are no
// others.
static void tag_extreme_steps(Value *steps, Set *web, Value fold) {
  if (!is_real_extreme(LLVMGetOperand(fold, 1)))
    return;
  ir_tag(fold, TAG_EXTREME, NULL);
  FOR_EACH (step, steps) {
    bool is_choice = ir_is(step, LLVMSelect) && set_has(web, LLVMGetOperand(step, 0));
    if (is_choice || (ir_is(step, LLVMCall) && intrinsic_of(step) == INTRINSIC_NONE)) {
      unsigned operand = is_choice + set_has(web, LLVMGetOperand(step, is_choice));
      ir_tag(step, TAG_EXTREME, LLVMValueAsMetadata(ir_int32(operand)));
    }
  }
}

static void refine_clause(const Loop *loop, Value fold) {
  Value phi = LLVMGetOperand(fold, 3), code = LLVMGetOperand(fold, 1);
  if (!is_real_extreme(code) || !ir_is(phi, LLVMPHI) || ir_block_of(phi) != loop->header)
    return;
  Walk walk = follow(loop, phi);
  if (!set_has(walk.web, ir_incoming(phi, loop->latch)) || !is_reduction(&walk) ||
      reduction_code_keeping_nan(walk.code, false) != code)
    return;
  tag_extreme_steps(walk.steps, walk.web, fold);
  LLVMSetOperand(fold, 1, walk.code);
  FOR_EACH_OF (user, ir_users(fold))
    if (intrinsic_of(user) == INTRINSIC_CONTRIBUTE && LLVMGetOperand(user, 0) == code)
      LLVMSetOperand(user, 0, walk.code);
}

void recurrences_refine_clauses(const Loop *loop) {
  FOR_EACH_OF (user, loop->directive && loop->latch ? ir_users(loop->token) : NULL)
    if (intrinsic_of(user) == INTRINSIC_FOLD)
      refine_clause(loop, user);
}

static void fold_reduction(const Loop *loop, const Recurrence *recurrence, Value token) {
  Value phi = recurrence->phi, *users = ir_users(phi), old = ir_incoming(phi, loop->preheader);
  ir_before(ir_first_after_phis(loop->exit));
  ir_set_incoming(phi, loop->preheader, reduction_identity(recurrence->code, LLVMTypeOf(phi)));
  // A part of a sum may overflow where the whole does not.
  FOR_EACH (step, recurrence->steps)
    if (ir_is(step, LLVMAdd) || ir_is(step, LLVMSub) || ir_is(step, LLVMMul))
      LLVMSetNSW(step, false);
  Value fold = intrinsic_build(INTRINSIC_FOLD, LLVMTypeOf(phi), token, recurrence->code, old, phi);
  tag_extreme_steps(recurrence->steps, recurrence->web, fold);
  replace_after(loop, phi, users, fold);
}

static Value build_iteration(Loop **nest, Value position) {
  Value iteration = ir_int64(0);
  ir_before(position);
  FOR_EACH (loop, nest)
    iteration = ir_add(ir_multiply(iteration, loop->trips),
                       loop_has(loop, position) ? loop->counter : ir_int64(0));
  return iteration;
}

// A lane may take the iterations of several loops in any order, so it keeps the later of its
// values.
static void keep_later(const Loop *loop, Value phi, Value when) {
  Value value = ir_incoming(phi, loop->latch), now = ir_incoming(when, loop->latch);
  ir_at_end(loop->latch);
  Value is_later = ir_compare(LLVMIntSGE, now, when);
  ir_set_incoming(phi, loop->latch, ir_select(is_later, value, phi));
  ir_set_incoming(when, loop->latch, ir_select(is_later, now, when));
}

// Builds a twin of the web, which holds the iteration that stored the value, or -1.
static Value track_iteration(Loop **nest, const Recurrence *recurrence) {
  ValueMap *twins = NULL;
  FOR_EACH (step, recurrence->steps) {
    ir_before(step);
    Value unknown = LLVMGetPoison(ir_i64);
    map_put(&twins, step,
            ir_is(step, LLVMPHI)
                ? ir_phi(ir_block_of(step), ir_i64)
                : LLVMBuildSelect(ir_builder, LLVMGetOperand(step, 0), unknown, unknown, ""));
  }
  FOR_EACH (step, recurrence->steps)
    for (int i = !ir_is(step, LLVMPHI); i < LLVMGetNumOperands(step); i++) {
      Value twin = map_get(twins, step), when = map_get(twins, LLVMGetOperand(step, i));
      Block from = ir_is(step, LLVMPHI) ? LLVMGetIncomingBlock(step, i) : NULL;
      if (!when)
        when = from == nest[0]->preheader
                   ? ir_int64(-1)
                   : build_iteration(nest, from ? ir_terminator(from) : twin);
      if (from)
        ir_add_incoming(twin, when, from);
      else
        LLVMSetOperand(twin, i, when);
    }
  FOR_EACH_OF (phi, arrlen(nest) > 1 ? ir_phis(arrlast(nest)->header) : NULL)
    if (map_get(twins, phi))
      keep_later(arrlast(nest), phi, map_get(twins, phi));
  return map_get(twins, recurrence->phi);
}

static Value word_of(Value bits, int index) {
  return LLVMBuildExtractElement(ir_builder, bits, ir_int32(index), "");
}

static Value with_word(Value bits, int index, Value word) {
  return LLVMBuildInsertElement(ir_builder, bits, word, ir_int32(index), "");
}

// Each word travels with its iteration, and so all come from the same one.
static Value fold_last_number(Value own, Value old, Value when, Value token) {
  Value code = reduction_code(REDUCTION_LAST, NUMBER_SIGNED), nothing = LLVMConstNull(bits_type());
  Value bits = bits_pack(own), last = nothing, pair = NULL;
  for (int i = 0; i < (ir_size_of(LLVMTypeOf(own)) > 8 ? 2 : 1); i++) {
    pair = with_word(with_word(nothing, 0, when), 1, word_of(bits, i));
    pair = intrinsic_build(INTRINSIC_FOLD, bits_type(), token, code,
                           reduction_identity(code, bits_type()), pair);
    last = with_word(last, i, word_of(pair, 1));
  }
  Value was_set = ir_compare(LLVMIntSGE, word_of(pair, 0), ir_int64(0));
  return ir_select(was_set, bits_unpack(last, LLVMTypeOf(own)), old);
}

static Value fold_last(Value own, Value old, Value when, Value token) {
  Type type = LLVMTypeOf(own);
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return fold_last_number(own, old, when, token);
  Value last = LLVMGetPoison(type);
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
    Value field = fold_last(LLVMBuildExtractValue(ir_builder, own, i, ""),
                            LLVMBuildExtractValue(ir_builder, old, i, ""), when, token);
    last = LLVMBuildInsertValue(ir_builder, last, field, i, "");
  }
  return last;
}

static void fold_last_value(Loop **nest, const Recurrence *recurrence, Value token) {
  Value phi = recurrence->phi, *users = ir_users(phi), when = track_iteration(nest, recurrence);
  ir_before(ir_first_after_phis(nest[0]->exit));
  replace_after(nest[0], phi, users,
                fold_last(phi, ir_incoming(phi, nest[0]->preheader), when, token));
}

void recurrences_fold(Loop **nest, Value token) {
  FOR_EACH_OF (recurrence, recurrences_of(nest[0]))
    if (recurrence.kind == RECURRENCE_REDUCTION)
      fold_reduction(nest[0], &recurrence, token);
    else if (recurrence.kind == RECURRENCE_LAST)
      fold_last_value(nest, &recurrence, token);
}

static const Loop *parallel_loop_around(const Forest *forest, Value *steps) {
  const Loop *found = NULL;
  FOR_EACH (step, steps)
    for (Loop *loop = LLVMIsAInstruction(step) ? loop_around(forest, ir_block_of(step)) : NULL;
         loop; loop = loop->parent)
      if (loop->directive && !directive_find(loop->directive, CLAUSE_SEQ, ACCORD_ON_GPU))
        found = loop;
  return found;
}

static void reduce_capture(const Forest *forest, Capture *capture, Value result) {
  Value parameter = capture->value.parameter, last = LLVMGetOperand(result, 1);
  Walk walk = follow(NULL, parameter);
  const Loop *loop = parallel_loop_around(forest, walk.steps);
  if (!loop || !set_has(walk.web, last) || !is_reduction(&walk))
    return;
  ir_before(result);
  LLVMReplaceAllUsesWith(parameter, reduction_identity(walk.code, capture->type));
  intrinsic_build(INTRINSIC_CONTRIBUTE, ir_void, walk.code, capture->target.parameter, last);
  capture->is_reduced = true;
  info_add(forest->region->function_name, loop->location, "Generating implicit reduction(%s:%s)",
           reduction_spelling(reduction_operator(walk.code)), capture->variable.name);
}

void recurrences_find_in_region(Region *region) {
  Forest *forest = forest_build(region, region->function);
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++)
    FOR_EACH_OF (result, capture->target.parameter ? ir_users(capture->target.parameter) : NULL) {
      reduce_capture(forest, capture, result);
      ir_erase(result);
    }
  forest_free(forest);
}
