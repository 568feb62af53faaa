// Makes a search for an extreme and its place end in a fold.
//
// Each iteration starts from the values that the variables had before the nest. If it takes a
// candidate, that gets a key of two words: its rank, and then its turn, which orders equal ones as
// the source would. An executor keeps the variables that belong to its greatest key, and the fold
// those of the greatest of all. That is the loop's own result (places.c), whatever the order of
// the iterations. A key of zero says that none has been taken.
#include "middle/loops/place_folds.h"

#include "middle/loops/canonical.h"
#include "middle/loops/choices.h"

#include <sys/param.h>

// One more variable of the search, which starts as zero and takes this value at the site.
static Value add_variable(const Search *search, Value taken, Set **web) {
  ValueMap *twins = NULL;
  FOR_EACH (join, search->joins) {
    map_put(&twins, join, choice_build_twin(join, ir_i64));
    set_add(web, map_get(twins, join));
  }
  FOR_EACH (join, search->joins)
    for (int i = choice_first_operand(join); i < LLVMGetNumOperands(join); i++) {
      Value value = map_get(twins, LLVMGetOperand(join, i));
      if (!value)
        value = join == search->site ? taken : ir_int64(0);
      choice_set(join, map_get(twins, join), i, value);
    }
  return map_get(twins, search->joins[0]);
}

// Gives the phis of the key, and then those of the search.
static Value *add_key(Loop **nest, const Search *search, Set **web) {
  Value position = choice_position(search->site, search->site, search->taken), *phis = NULL;
  Value iteration = nest_build_iteration(nest, position);
  Value turn = search->keeps_first ? ir_subtract(ir_int64(INT64_MAX), iteration)
                                   : ir_add(iteration, ir_int64(1));
  Value rank = reduction_place_rank(search->code, search->candidate);
  arrput(phis, add_variable(search, rank, web));
  arrput(phis, add_variable(search, turn, web));
  FOR_EACH (phi, search->phis)
    arrput(phis, phi);
  return phis;
}

// The phi of an inner loop's header that a variable comes to.
static Value phi_within(const Loop *loop, Value phi, Set *web) {
  Value *pending = NULL;
  Set *seen = NULL;
  arrput(pending, phi);
  FOR_EACH (value, pending) {
    if (ir_block_of(value) == loop->header)
      return value;
    FOR_EACH_OF (user, ir_users(value))
      if (set_has(web, user) && set_add(&seen, user))
        arrput(pending, user);
  }
  assert(false && "a variable does not reach the loop that replaces it");
  return NULL;
}

static void keep_best(const Loop *loop, Value *outermost, Block before, Set *web) {
  Value *phis = NULL;
  FOR_EACH (phi, outermost)
    arrput(phis, phi_within(loop, phi, web));
  assert(arrlen(phis) > PLACE_KEY_WORDS);
  FOR_EACH (phi, phis)
    FOR_EACH_OF (user, ir_users(phi))
      if (loop_has(loop, user))
        ir_replace_operand(user, phi, ir_incoming(outermost[phi_index], before));
  ir_at_end(loop->latch);
  Value key[] = {ir_incoming(phis[0], loop->latch), ir_incoming(phis[1], loop->latch)};
  Value is_better = reduction_key_exceeds(key, phis);
  FOR_EACH (phi, phis)
    ir_set_incoming(phi, loop->latch, ir_select(is_better, ir_incoming(phi, loop->latch), phi));
}

// A variable that was never set may be poison, which would spoil the other words.
static Value build_part(Value *phis) {
  Value part = LLVMConstNull(LLVMVectorType(ir_i64, roundup(arrlen(phis), PLACE_KEY_WORDS)));
  FOR_EACH (phi, phis)
    part = ir_with_element(part, (int)phi_index, ir_element(bits_pack(ir_freeze(phi)), 0));
  return part;
}

static void fold_variables(const Loop *loop, Value *all, Value token) {
  Value *phis = NULL, **users = NULL;
  FOR_EACH (phi, all)
    if (phi_index < PLACE_KEY_WORDS || loop_users_outside(loop, phi)) {
      arrput(phis, phi);
      arrput(users, loop_users_outside(loop, phi));
    }
  ir_before(ir_first_after_phis(loop->exit));
  Value part = build_part(phis), code = reduction_code(REDUCTION_PLACE, NUMBER_UNSIGNED);
  Value best = intrinsic_build(INTRINSIC_FOLD, LLVMTypeOf(part), token, code,
                               reduction_identity(code, LLVMTypeOf(part)), part);
  Value is_found = LLVMBuildIsNotNull(ir_builder, ir_element(best, 1), "");
  for (int i = PLACE_KEY_WORDS; i < arrlen(phis); i++) {
    Value bits = ir_with_element(LLVMConstNull(bits_type()), 0, ir_element(best, i));
    Value result = ir_select(is_found, bits_unpack(bits, LLVMTypeOf(phis[i])),
                             ir_incoming(phis[i], loop->preheader));
    FOR_EACH (user, users[i])
      ir_replace_operand(user, phis[i], result);
  }
}

void place_fold_build(Loop **nest, const Search *search, Value token) {
  const Loop *around_site = nest[0];
  FOR_EACH (loop, nest)
    if (loop_has(loop, search->site))
      around_site = loop;
  Set *web = search->web;
  Value *phis = add_key(nest, search, &web);
  keep_best(around_site, phis, nest[0]->preheader, web);
  fold_variables(nest[0], phis, token);
}
