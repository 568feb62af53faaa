// Starts and ends one lowering of a kernel.
#include "back/lowering/lowering.h"

#include <assert.h>

Lowering lowering_start(const Kernel *kernel) {
  ShimClone *clone = shim_clone_function(kernel->function);
  Lowering lowering = {.function = shim_cloned(clone, kernel->function), .is_kernel = true};
  lowering.needs.flags = kernel->flags;
  lowering.nests = nests_cloned(kernel->nests, clone);
  shim_drop_clone_map(clone);
  assert(lowering_has_shares(&lowering));
  return lowering;
}

void lowering_take_one_lane(Lowering *lowering) {
  lowering->thread = lowering->lane = ir_int32(0);
  lowering->threads = lowering->lanes = ir_int32(1);
}

const Nest *lowering_nest_named_by(const Lowering *lowering, Value call) {
  if (intrinsic_token(call) == NO_LOOP)
    return NULL;
  int64_t token = LLVMConstIntGetSExtValue(intrinsic_token(call));
  assert(token >= 0 && token < arrlen(lowering->nests));
  return &lowering->nests[token];
}

Value *lowering_releases_of(Value storage) {
  Value *releases = NULL;
  FOR_EACH_OF (user, ir_users(storage))
    if (intrinsic_of(user) == INTRINSIC_RELEASE)
      arrput(releases, user);
  return releases;
}

bool lowering_has_shares(const Lowering *lowering) {
  FOR_EACH (nest, lowering->nests)
    if (!ir_block_of(nest.share) || ir_function_of(nest.share) != lowering->function)
      return false;
  return true;
}

bool lowering_has_placed_storage(const Lowering *lowering) {
  return lowering->needs.gang_bytes;
}

void lowering_finish(const Lowering *lowering) {
  assert(lowering_has_shares(lowering));
  FOR_EACH (nest, lowering->nests)
    ir_erase(nest.share);
  FOR_EACH_OF (instruction, ir_all_instructions(lowering->function))
    assert(intrinsic_of(instruction) == INTRINSIC_NONE);
}
