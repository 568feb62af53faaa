// Decides which private memory the lanes of a GPU share.
//
// A variable belongs to a gang, a worker or a lane: to the scope inside the nest that is its home.
// One copy for that scope is always right, but a copy in each lane can live in registers and needs
// no barrier. Such copies are as good while every lane makes every write to them. That is so in
// the code of the variable's own scope, unless the leader acts alone there (see redundancy.c):
//
// - in an atomic operation or a contribution;
// - in a call, or through an address that has been stored or has become a number;
// - in a write that may go to other memory too.
//
// It is not so in a loop that shares out its iterations. An array that one writes is shared. A
// scalar is not, by the rule that docs/loops.md gives: it may be a temporary of the loop. If it
// is read afterwards, last_stores.c makes the copies alike again.
#include "back/lowering/sharing.h"

#include "abi/kernel.h"
#include "back/lowering/lane_scalars.h"
#include "back/lowering/scopes.h"
#include "middle/loops/team_calls.h"
#include "middle/memory.h"

#include <assert.h>

Value sharing_plain_target(Value instruction) {
  if (LLVMIsAMemIntrinsic(instruction))
    return LLVMGetOperand(instruction, 0);
  return ir_is(instruction, LLVMStore) ? ir_address_of(instruction) : NULL;
}

Scope sharing_scope_of_storage(const Lowering *lowering, Value storage) {
  if (!lowering->has_lanes)
    return SCOPE_GANG;
  const Nest *nest = lowering_nest_named_by(lowering, storage);
  return nest ? nest->inside : scope_of(lowering, storage);
}

// ---- A variable's home. Null stands for the whole kernel. ----

static bool encloses(const Lowering *lowering, const Nest *outer, const Nest *inner) {
  while (inner && inner != outer)
    inner = nest_around(lowering, inner->share);
  return inner == outer;
}

// The innermost nest around all uses. Where a variable's life starts in an iteration, it is that
// iteration's, though arithmetic on its address may have left the loop.
static const Nest *home_of_uses(const Lowering *lowering, Value *users) {
  Value *accesses = NULL;
  bool has_start = false;
  FOR_EACH (user, users) {
    has_start |= ir_calls_intrinsic(user, "llvm.lifetime.start");
    if (!ir_is_pure(user))
      arrput(accesses, user);
  }
  if (has_start && accesses)
    users = accesses;
  const Nest *home = nest_around(lowering, users[0]);
  FOR_EACH (user, users)
    while (!encloses(lowering, home, nest_around(lowering, user)))
      home = nest_around(lowering, home->share);
  return home;
}

// The storage whose address a user of the memory stores there, or the fold of what it reads; or
// null.
static Value owner_shown_by(Value user, Value memory) {
  if (ir_is(user, LLVMStore) && ir_is_pointer(LLVMGetOperand(user, 0))) {
    Value stored = memory_base(LLVMGetOperand(user, 0));
    if (intrinsic_of(stored) == INTRINSIC_STORAGE)
      return stored;
  }
  if (!ir_has_tag(memory, TAG_PER_LANE))
    return NULL;
  FOR_EACH_OF (fold, ir_users(user))
    if (intrinsic_of(fold) == INTRINSIC_FOLD && LLVMGetOperand(fold, FOLD_PART) == user)
      return fold;
  return NULL;
}

// A scalar that workers hand to routines may be a temporary of theirs. If the gang only sets it,
// each can have its own. Gives one of their nests, or null.
static const Nest *home_among_workers(const Lowering *lowering, Value memory, Value *users) {
  const Nest *home = NULL;
  FOR_EACH (user, users) {
    Scope scope = scope_of(lowering, user);
    bool only_sets = ir_is(user, LLVMStore) && !memory_user_leaks(user, memory);
    if (scope == SCOPE_GANG && !only_sets && !ir_is_annotation(user))
      return NULL;
    if (scope == SCOPE_WORKER && team_call_is_marked(user))
      home = nest_around(lowering, user);
  }
  return memory_is_scalar(memory) ? home : NULL;
}

// The life of a sized array starts where it is made; that of any other variable, at one of its
// users. A reduction's copy belongs to its loop, though it is set before it and read after it. So
// does what holds the address of the loop's private memory, as a descriptor does.
static const Nest *home_of(const Lowering *lowering, Value memory, Value *users) {
  if (!variable_storage_type(memory))
    return nest_around(lowering, memory);
  const Nest *home = home_among_workers(lowering, memory, users);
  if (!home)
    home = home_of_uses(lowering, users);
  FOR_EACH (user, users) {
    Value owner = owner_shown_by(user, memory);
    if (!owner)
      continue;
    const Nest *nest = lowering_nest_named_by(lowering, owner);
    if (nest && encloses(lowering, home, nest))
      home = nest;
  }
  return home;
}

// ---- Sharing ----

// An address that has become a number may come back as a pointer that nothing can follow.
static bool hands_on(Value user, Value memory) {
  if (ir_is(user, LLVMPtrToInt))
    return memory_user_writes(user, memory);
  return memory_user_leaks(user, memory);
}

static bool may_write_elsewhere(Value user, Value memory) {
  Value target = sharing_plain_target(user);
  return target && memory_base(target) != memory && memory_user_writes(user, memory);
}

// Whether a user would leave the lanes' copies unlike.
static bool parts_copies(const Lowering *lowering, Value user, Value memory, Scope home) {
  if ((ir_address_of(user) && LLVMIsAtomic(user)) || intrinsic_of(user) == INTRINSIC_CONTRIBUTE)
    return true;
  Scope scope = scope_of(lowering, user);
  if (scope != SCOPE_LANE && (may_write_elsewhere(user, memory) || hands_on(user, memory)))
    return true;
  return scope > home && !memory_is_scalar(memory) && memory_user_writes(user, memory);
}

static bool must_be_shared(const Lowering *lowering, Value memory, Value *users, Scope home) {
  if (!lowering->has_lanes || home == SCOPE_LANE)
    return false;
  FOR_EACH (user, users)
    if (parts_copies(lowering, user, memory, home))
      return true;
  return false;
}

// If the launch knows the size of a sized array, it can provide the memory.
static bool is_best_off_stack(Value memory) {
  Type type = variable_storage_type(memory);
  if (type)
    return ir_size_of(type) > LARGEST_IN_LANE;
  return LLVMIsAArgument(LLVMGetOperand(memory, 0));
}

static void make_storage(const Lowering *lowering, Value memory, const Nest *home) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is_annotation(user))
      ir_erase(user);
  ir_before(memory);
  Value bytes = variable_build_bytes(memory, NULL),
        token = home ? ir_int32(home - lowering->nests) : NO_LOOP;
  Value storage =
      intrinsic_build(INTRINSIC_STORAGE, ir_pointer, token, bytes ? bytes : ir_int64(1));
  intrinsic_raise_alignment(storage, LLVMGetAlignment(memory));
  ir_tag(storage, TAG_WAS_VARIABLE, NULL);
  ir_replace(memory, storage);
}

static void classify_variable(Lowering *lowering, Value memory) {
  Value *users = memory_users(memory);
  if (!users)
    return;
  const Nest *home = home_of(lowering, memory, users);
  bool is_off_stack = is_best_off_stack(memory);
  // A sized array overflows from the stack to the heap.
  if (!is_off_stack && !variable_storage_type(memory))
    lowering->needs.flags |= ACCORD_KERNEL_HEAP;
  if (!is_off_stack && !must_be_shared(lowering, memory, users, scope_inside(home))) {
    set_add(&lowering->per_lane, memory);
    return;
  }
  lane_scalars_separate(lowering, memory);
  make_storage(lowering, memory, home);
}

void sharing_classify(Lowering *lowering) {
  assert(scopes_are_current(lowering) && !lowering->per_lane);
  assert(!intrinsics_in(lowering->function, INTRINSIC_FOLD_MEMORY));
  FOR_EACH_OF (memory, ir_all_instructions(lowering->function))
    if (LLVMIsAAllocaInst(memory))
      classify_variable(lowering, memory);
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE))
    if (sharing_scope_of_storage(lowering, storage) == SCOPE_LANE)
      set_add(&lowering->per_lane, storage);
}
