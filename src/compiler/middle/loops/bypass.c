// Stores the right-hand side of an array assignment straight into the left, where that is the same.
//
// Flang evaluates the right-hand side into a temporary whenever the left is allocatable or might
// overlap it. To fill the target instead makes its new values appear early. That cannot be seen if
// the copy is sure to follow, nothing touches the target on the way there, and the nest reads no
// element of it but the one that it is about to store.
#include "middle/loops/bypass.h"

#include "middle/alias_tags.h"
#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/counting.h"
#include "middle/loops/dependence.h"
#include "middle/loops/invariants.h"

#include <assert.h>

#define CALL_BYPASS "accord.bypass"

Value bypass_offer(Value temporary, Value target, Value alike) {
  assert(call_has(temporary, CALLEE_ALLOCATES));
  Value address = ir_resize(temporary, ir_i64);
  ir_tag(address, TAG_SAFE, NULL);
  Value is_bypassed = ir_call(CALL_BYPASS, ir_i1, address, target, alike);
  shim_set_memory_effects(is_bypassed, false);
  return is_bypassed;
}

// The store that fills a temporary, if all else that happens to it is one load, and its release.
static Value only_store(Value temporary) {
  Value store = NULL;
  int accesses = 0;
  FOR_EACH_OF (user, memory_users(temporary)) {
    if (memory_user_leaks(user, temporary) || LLVMIsAMemIntrinsic(user))
      return NULL;
    accesses += ir_address_of(user) != NULL;
    if (ir_is(user, LLVMStore))
      store = user;
  }
  return accesses == 2 ? store : NULL;
}

// The only successor that does not stop the program, or null.
static Block way_on(Block block) {
  Block found = NULL;
  FOR_EACH_OF (next, ir_successors(block))
    if (!ir_is(ir_terminator(next), LLVMUnreachable)) {
      if (found)
        return NULL;
      found = next;
    }
  return found;
}

// The blocks from the nest to the offer. Null unless they form one straight line.
static Block *way_to_offer(const Forest *forest, const Loop *nest, Value offer) {
  Block *way = NULL;
  for (Block block = nest->exit; block && !loop_around(forest, block); block = way_on(block)) {
    arrput(way, block);
    if (block == ir_block_of(offer))
      return shim_dominates(forest->analyses, nest->exit, block) ? way : NULL;
  }
  return NULL;
}

static Access *accesses_before(const Forest *forest, Block *blocks, Value offer) {
  Access *accesses = NULL;
  FOR_EACH_OF (access, memory_accesses(blocks))
    if (!shim_comes_first(forest->analyses, offer, access.instruction))
      arrput(accesses, access);
  return accesses;
}

// Moves what the target is made of in front of the nest. It would have run anyway, and a load
// moves only if none of the `passed` accesses changes it.
static bool move_before_nest(const Forest *forest, const Loop *nest, Access *passed, Value value) {
  Value position = ir_terminator(nest->preheader);
  if (!LLVMIsAInstruction(value) || shim_comes_first(forest->analyses, value, position))
    return true;
  bool is_steady =
      instruction_is_plain_load(value) && !memory_may_change(forest->region, passed, value);
  if (!ir_is_pure(value) && !is_steady)
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!move_before_nest(forest, nest, passed, operand))
      return false;
  shim_move_before(value, position);
  return true;
}

static bool clear_the_way(const Forest *forest, const Loop *nest, Value offer) {
  Block *way = way_to_offer(forest, nest, offer);
  if (!way || !nest->preheader)
    return false;
  Access *passed = accesses_before(forest, way, offer), target = {offer, LLVMGetOperand(offer, 1)};
  FOR_EACH_OF (access, memory_accesses(nest->blocks))
    arrput(passed, access);
  if (!move_before_nest(forest, nest, passed, target.address) ||
      !move_before_nest(forest, nest, passed, LLVMGetOperand(offer, 2)))
    return false;
  FOR_EACH_OF (access, accesses_before(forest, way, offer))
    if (memory_may_overlap(forest->region, &access, &target))
      return false;
  return true;
}

// A temporary that is bypassed needs no memory. It moves to the builder, where that is known.
static Value shrink(const Forest *forest, Value temporary, Value condition) {
  Value smaller =
      ir_call_library("malloc", ir_pointer,
                      IR_LIST(ir_select(condition, ir_int64(1), LLVMGetOperand(temporary, 0))));
  FOR_EACH_OF (user, ir_users(temporary))
    if (!shim_comes_first(forest->analyses, smaller, user)) {
      ir_erase(smaller);
      return temporary;
    }
  ir_replace(temporary, smaller);
  return smaller;
}

static void redirect(Value store, Value temporary, Value condition, Value target) {
  Value base = ir_select(condition, target, temporary), user = store;
  for (Value address = ir_address_of(store); address != temporary;
       address = LLVMGetOperand(user, 0)) {
    ir_before(user);
    Value copy = ir_clone(address);
    ir_replace_operand(user, address, copy);
    user = copy;
  }
  ir_replace_operand(user, temporary, base);
  ir_tag(store, TAG_APART, NULL);
  // Its tag said that it changes no variable.
  alias_tags_widen_access(store);
}

// Gives the condition under which the target has been filled.
static Value bypass(const Forest *forest, Value offer) {
  Value temporary = LLVMGetOperand(LLVMGetOperand(offer, 0), 0), store = only_store(temporary);
  Loop *nest = loop_around_value(forest, store);
  if (!nest || ir_base_of(ir_address_of(store)) != temporary)
    return ir_bool(false);
  while (nest->parent)
    nest = nest->parent;
  if (!clear_the_way(forest, nest, offer))
    return ir_bool(false);
  Value target = LLVMGetOperand(offer, 1);
  Value condition = dependence_build_may_redirect(forest, nest, store, target);
  if (!condition)
    return ir_bool(false);
  condition = ir_and(condition, LLVMGetOperand(offer, 2));
  redirect(store, shrink(forest, temporary, condition), condition, target);
  return condition;
}

void bypass_temporaries(const Region *region, Value function) {
  Value *offers = NULL;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls(call, CALL_BYPASS))
      arrput(offers, call);
  if (!offers)
    return;
  Forest *forest = forest_build(region, function);
  FOR_EACH (loop, forest->loops)
    loop_count(loop);
  FOR_EACH (offer, offers)
    ir_replace(offer, bypass(forest, offer));
  assert(forest_is_current(forest));
  forest_free(forest);
  ir_run_passes(function, "instsimplify,dce");
}
