// Gives lanes their own copies of a scalar that is shared around their loop.
//
// A scalar is shared if the code around a loop hands it to a routine. The loop may still use it as
// a temporary, as it may any other scalar.
//
// If lanes store to it there, sharing it would be a race. So each works on a copy that starts as
// the scalar, and the last value goes back afterwards, by way of last_stores.c. A loop that does
// not store to it keeps the shared one, which routines may update for all.
#include "back/lowering/lane_scalars.h"

#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"
#include "middle/memory.h"

static bool is_used_in(const Lowering *lowering, const Nest *nest, Value address) {
  FOR_EACH_OF (user, memory_users(address))
    if (nest_around(lowering, user) == nest)
      return true;
  return false;
}

static bool is_updated_for_all(Value scalar) {
  FOR_EACH_OF (user, memory_users(scalar))
    if ((ir_address_of(user) && LLVMIsAtomic(user)) || intrinsic_of(user) != INTRINSIC_NONE)
      return true;
  return false;
}

// Null unless they include a store, and the nest has no other way to the scalar.
static Value *users_to_separate(const Lowering *lowering, const Nest *nest, Value scalar) {
  Value *users = NULL;
  bool is_stored = false;
  FOR_EACH_OF (user, ir_users(scalar))
    if (nest_around(lowering, user) == nest) {
      arrput(users, user);
      is_stored |= ir_operand_if(user, LLVMStore, 1) == scalar;
    } else if (ir_derives_address(user) && is_used_in(lowering, nest, user)) {
      return NULL;
    }
  return is_stored ? users : NULL;
}

static void separate(Lowering *lowering, const Nest *nest, Value scalar, Value *users) {
  Type type = variable_storage_type(scalar);
  ir_before(nest->share);
  Value copy = ir_alloca(type);
  LLVMSetAlignment(copy, LLVMGetAlignment(scalar));
  set_add(&lowering->per_lane, copy);
  ir_store(ir_load(type, scalar), copy);
  FOR_EACH (user, users)
    ir_replace_operand(user, scalar, copy);
  ir_before(ir_first_after_phis(nest_exit(nest)));
  ir_store(ir_load(type, copy), scalar);
}

void lane_scalars_separate(Lowering *lowering, Value memory) {
  if (!memory_is_scalar(memory) || ir_has_tag(memory, TAG_PER_LANE) || is_updated_for_all(memory))
    return;
  FOR_EACH (nest, lowering->nests) {
    const Nest *own = &lowering->nests[nest_index];
    Value *users = nest.inside == SCOPE_LANE ? users_to_separate(lowering, own, memory) : NULL;
    if (users)
      separate(lowering, own, memory, users);
  }
}
