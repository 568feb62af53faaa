// Fortran passes every size and descriptor by address, and what a team is passed must be shared.
// The optimiser cannot follow values through that, so an inlined routine would know neither its
// constants nor where its arrays lie.
//
// So each lane makes every write to a mirror of its own. If all calls only read the variable, and
// keep no address of it, the mirrors are always right, and the shared variable is left alone.
// Whether they do is known only once their code is at hand, which may be at link time or never. A
// question stands for it until then, and `no` is always a right answer.
#include "back/teams/mirrors.h"

#include "back/calls.h"
#include "back/lowering/scopes.h"
#include "back/lowering/sharing.h"
#include "back/teams/convention.h"
#include "middle/memory.h"

#include <assert.h>

#define CALL_ONLY_READS "accord.only_reads" // (team version, position of a parameter)

enum { LARGEST_MIRROR = 256 }; // holds any descriptor of up to seven dimensions

typedef struct Variables {
  Value shared, mirror;
  Value is_only_read; // by all calls
} Variables;

static bool is_reached_by_steps(Value address, Value storage) {
  for (address = memory_unguarded(address); ir_is(address, LLVMGetElementPtr);)
    address = memory_unguarded(LLVMGetOperand(address, 0));
  return address == storage;
}

// A write in a loop that the owner's lanes share would reach only one of their mirrors.
static bool suits_mirror(const Lowering *lowering, Value storage, Value user) {
  FOR_EACH_OF (operand, ir_operands(user))
    if (ir_is_pointer(operand) && memory_may_point_into(operand, storage) &&
        !is_reached_by_steps(operand, storage))
      return false;
  if (ir_is(user, LLVMPtrToInt) || (ir_address_of(user) && LLVMIsAtomic(user)))
    return false;
  if (team_is_version(ir_callee(user)))
    return LLVMGetLinkage(team_routine_of(ir_callee(user))) != LLVMWeakAnyLinkage;
  if (!memory_user_writes(user, storage))
    return true;
  return sharing_plain_target(user) && !memory_user_leaks(user, storage) &&
         scope_of(lowering, user) <= sharing_scope_of_storage(lowering, storage);
}

static bool wants_mirror(const Lowering *lowering, Value storage) {
  int64_t bytes;
  bool is_passed = false;
  if (!ir_has_tag(storage, TAG_WAS_VARIABLE) ||
      !ir_constant_of(LLVMGetOperand(storage, STORAGE_BYTES), &bytes) || bytes > LARGEST_MIRROR)
    return false;
  FOR_EACH_OF (user, memory_users(storage)) {
    if (!suits_mirror(lowering, storage, user))
      return false;
    is_passed |= team_is_version(ir_callee(user));
  }
  return is_passed;
}

// The same address in the mirror, or any other value as it is.
static Value reflect(Variables variables, Value value) {
  if (value == variables.shared)
    return variables.mirror;
  if (!ir_is_pointer(value) || !is_reached_by_steps(value, variables.shared))
    return value;
  Value *operands = ir_operands(value);
  FOR_EACH (operand, operands)
    operands[operand_index] = reflect(variables, operand);
  return ir_clone_with(value, operands);
}

static Value build_is_only_read(Value storage, Value *users) {
  Value all = ir_bool(true);
  FOR_EACH (call, users)
    for (unsigned i = 0; team_is_version(ir_callee(call)) && i < LLVMGetNumArgOperands(call); i++) {
      if (!is_reached_by_steps(LLVMGetOperand(call, i), storage))
        continue;
      Value answer = ir_call(CALL_ONLY_READS, ir_i1, ir_callee(call), ir_int32(i));
      ir_make_pure(ir_callee(answer));
      all = ir_and(all, answer);
    }
  return all;
}

static void read_either(Variables variables, Value user) {
  FOR_EACH_OF (operand, ir_operands(user))
    LLVMSetOperand(user, operand_index,
                   ir_select(variables.is_only_read, reflect(variables, operand), operand));
}

static void write_both(Lowering *lowering, Variables variables, Value write) {
  Value *operands = ir_operands(write);
  FOR_EACH (operand, operands)
    operands[operand_index] = reflect(variables, operand);
  ir_clone_with(write, operands);
  map_put(&lowering->needed_if, write, LLVMBuildNot(ir_builder, variables.is_only_read, ""));
}

static void add_mirror(Lowering *lowering, Value storage) {
  Value *users = memory_users(storage);
  ir_before(storage);
  Value mirror = ir_alloca(LLVMArrayType2(ir_i8, ir_constant_operand(storage, STORAGE_BYTES)));
  LLVMSetAlignment(mirror, intrinsic_alignment(storage));
  ir_tag(mirror, TAG_PER_LANE, NULL);
  set_add(&lowering->per_lane, mirror);
  Variables variables = {storage, mirror, build_is_only_read(storage, users)};
  FOR_EACH (user, users) {
    ir_before(user);
    if (team_is_version(ir_callee(user)) || !memory_user_writes(user, storage))
      read_either(variables, user);
    else
      write_both(lowering, variables, user);
  }
}

// A call that has been given a choice for one variable would seem to be given all others with it.
void mirrors_add(Lowering *lowering) {
  assert(scopes_are_current(lowering));
  Value *wanting = NULL;
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE))
    if (wants_mirror(lowering, storage))
      arrput(wanting, storage);
  FOR_EACH (storage, wanting)
    add_mirror(lowering, storage);
}

// Only a definition has the attribute; see team_limit_aliasing.
void mirrors_choose(void) {
  Value *askers = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (question, calls_of(CALL_ONLY_READS)) {
    if (set_add(&seen, ir_function_of(question)))
      arrput(askers, ir_function_of(question));
    unsigned index = 1 + ir_constant_operand(question, 1);
    ir_replace(question, ir_bool(ir_has_attribute(LLVMGetOperand(question, 0), index, "readonly")));
  }
  FOR_EACH (function, askers)
    ir_run_passes(function, "instsimplify");
}
