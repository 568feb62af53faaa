// Spares a version with tables the followers that only reach other device copies.
//
// Without `restrict`, each load of a loop follows each of its tallies. Every search for a slot is a
// branch that the next load must wait for, and keeps its addresses in registers. But whatever its
// subscripts, an access stays within the device copy of the pointer that it starts from. So where
// the host finds two separate copies, the follower is a bystander and need not search. Where it
// does not, as in managed memory, the kernel runs without tables.
#include "back/atomics/bystanders.h"

#include "middle/loops/conditions.h"

// So many searches cost less than it does to go without tables.
enum { FEW_SEARCHES = 4 };

// Null unless the access starts from a pointer that the runtime has translated.
static Value translation_behind(const Kernel *kernel, Value access) {
  Value base = ir_address_of(access) ? memory_base(ir_address_of(access)) : NULL;
  if (!LLVMIsAArgument(base))
    return NULL;
  Value argument = ir_rebuild(base, kernel->call);
  const Capture *capture = region_capture_of(kernel->region, argument);
  if (!capture || (capture->kind != CAPTURE_POINTER && capture->kind != CAPTURE_OBJECT))
    return NULL;
  return argument;
}

static Value target_of(const Kernel *kernel, const Tally *tally) {
  Value target = translation_behind(kernel, tally->updates[0]);
  FOR_EACH (update, tally->updates)
    if (translation_behind(kernel, update) != target)
      return NULL;
  return target;
}

static void add_bystanders(const Kernel *kernel, const Tally *tally, Bystander **bystanders) {
  Value target = target_of(kernel, tally);
  Set *seen = NULL;
  FOR_EACH (follower, tally->followers) {
    Value own = translation_behind(kernel, follower.instruction);
    if (target && own && own != target && set_add(&seen, follower.instruction))
      arrput(*bystanders, ((Bystander){follower.instruction, tally->number, own, target}));
  }
}

Bystander *bystanders_find(const Kernel *kernel, const Candidate *candidates) {
  Bystander *bystanders = NULL;
  FOR_EACH (candidate, candidates)
    add_bystanders(kernel, &candidate.tally, &bystanders);
  return arrlen(bystanders) > FEW_SEARCHES ? bystanders : NULL;
}

Value bystanders_build_are_apart(const Kernel *kernel, const Bystander *bystanders) {
  Value handle = kernel->region->handle.parameter, are_apart = ir_bool(true), own[2], target[2];
  FOR_EACH (bystander, bystanders) {
    condition_build_mapping(handle, ir_resize(bystander.own, ir_i64), own);
    condition_build_mapping(handle, ir_resize(bystander.target, ir_i64), target);
    are_apart = ir_and(are_apart, condition_apart(own, target));
  }
  return are_apart;
}

void bystanders_set_following(const Bystander *bystanders, bool follows) {
  FOR_EACH (bystander, bystanders)
    tally_set_following(bystander.instruction, bystander.tally, follows);
}
