// Makes the recurrences of a parallel nest end in folds, which join the parts of its executors.
//
// Each executor runs the loop's own code on its own iterations. For a reduction it starts from the
// identity, and the fold combines the old value with every part. For a last value it also keeps
// the number of the iteration that stored it, and the fold picks the part with the greatest number.
#include "middle/loops/folds.h"

#include "middle/intrinsics.h"
#include "middle/loops/canonical.h"
#include "middle/loops/choices.h"
#include "middle/loops/place_folds.h"
#include "middle/loops/recurrence.h"
#include "middle/loops/webs.h"

#include <assert.h>

static void replace_after(const Loop *loop, Value phi, Value *users, Value replacement) {
  FOR_EACH (user, users)
    if (!loop_has(loop, user))
      ir_replace_operand(user, phi, replacement);
}

// Says which operand of each step of a real maximum is the new number, and that there are no
// others.
static void tag_extreme_steps(Value *steps, Set *web, Value fold) {
  if (!code_is_real_extreme(LLVMGetOperand(fold, 1)))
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
  if (!code_is_real_extreme(code) || !ir_is(phi, LLVMPHI) || ir_block_of(phi) != loop->header)
    return;
  Web web = web_follow(loop, phi);
  if (!web_is_reduction(&web, ir_incoming(phi, loop->latch)) ||
      reduction_code_keeping_nan(web.code, false) != code)
    return;
  tag_extreme_steps(web.steps, web.members, fold);
  LLVMSetOperand(fold, 1, web.code);
  FOR_EACH_OF (user, ir_users(fold))
    if (intrinsic_of(user) == INTRINSIC_CONTRIBUTE && LLVMGetOperand(user, 0) == code)
      LLVMSetOperand(user, 0, web.code);
}

void folds_refine_clauses(const Loop *loop) {
  if (!loop->latch)
    return;
  FOR_EACH_OF (fold, loop_intrinsics(loop, INTRINSIC_FOLD))
    refine_clause(loop, fold);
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

// A lane may take the iterations of several loops in any order, so it keeps the later of its
// values.
static void keep_later(const Loop *loop, Value phi, Value when) {
  Value value = ir_incoming(phi, loop->latch), now = ir_incoming(when, loop->latch);
  ir_at_end(loop->latch);
  Value is_later = ir_compare(LLVMIntSGE, now, when);
  ir_set_incoming(phi, loop->latch, ir_select(is_later, value, phi));
  ir_set_incoming(when, loop->latch, ir_select(is_later, now, when));
}

// The iteration that stored a value which a step takes at this position.
static Value build_when(Loop **nest, ValueMap *twins, Value value, Value position) {
  if (map_get(twins, value))
    return map_get(twins, value);
  if (position == ir_terminator(nest[0]->preheader))
    return ir_int64(-1);
  return nest_build_iteration(nest, position);
}

static void connect_twin(Loop **nest, ValueMap *twins, Value step) {
  Value twin = map_get(twins, step);
  for (int i = choice_first_operand(step); i < LLVMGetNumOperands(step); i++) {
    Value when = build_when(nest, twins, LLVMGetOperand(step, i), choice_position(step, twin, i));
    choice_set(step, twin, i, when);
  }
}

// Builds a twin of the web, which holds the iteration that stored the value, or -1.
static Value track_iteration(Loop **nest, const Recurrence *recurrence) {
  ValueMap *twins = NULL;
  FOR_EACH (step, recurrence->steps)
    map_put(&twins, step, choice_build_twin(step, ir_i64));
  FOR_EACH (step, recurrence->steps)
    connect_twin(nest, twins, step);
  if (arrlen(nest) > 1)
    FOR_EACH_OF (phi, ir_phis(arrlast(nest)->header))
      if (map_get(twins, phi))
        keep_later(arrlast(nest), phi, map_get(twins, phi));
  return map_get(twins, recurrence->phi);
}

// Each word travels with its iteration, and so all come from the same one.
static Value fold_last_number(Value own, Value old, Value when, Value token) {
  Value code = reduction_code(REDUCTION_LAST, NUMBER_SIGNED), nothing = LLVMConstNull(bits_type());
  Value bits = bits_pack(own), last = nothing, pair = NULL;
  assert(ir_size_of(LLVMTypeOf(own)) <= ir_size_of(bits_type()));
  int words = ir_size_of(LLVMTypeOf(own)) > 8 ? 2 : 1;
  for (int i = 0; i < words; i++) {
    pair = ir_with_element(ir_with_element(nothing, 0, when), 1, ir_element(bits, i));
    pair = intrinsic_build(INTRINSIC_FOLD, bits_type(), token, code,
                           reduction_identity(code, bits_type()), pair);
    last = ir_with_element(last, i, ir_element(pair, 1));
  }
  Value was_set = ir_compare(LLVMIntSGE, ir_element(pair, 0), ir_int64(0));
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

void folds_build(Loop **nest, Value token) {
  FOR_EACH (loop, nest)
    assert(counter_is_canonical(loop->counter));
  FOR_EACH_OF (recurrence, recurrences_of(nest[0]))
    if (recurrence.kind == RECURRENCE_REDUCTION)
      fold_reduction(nest[0], &recurrence, token);
    else if (recurrence.kind == RECURRENCE_LAST)
      fold_last_value(nest, &recurrence, token);
    else if (recurrence.kind == RECURRENCE_PLACE && recurrence.phi == recurrence.search->phis[0])
      place_fold_build(nest, recurrence.search, token);
}
