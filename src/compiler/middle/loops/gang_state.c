// What a gang keeps for itself while it runs a loop. Lanes that the program did not ask for share
// the gang's arrays, have their own scalars, and change which gang runs which iteration.
#include "middle/loops/gang_state.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/team_calls.h"
#include "middle/simplify.h"

#include <assert.h>

// The private memory that outlives an iteration of the loop.
static Value *memory_around(const Planner *planner, const Loop *loop, bool scalars) {
  Value *found = NULL;
  FOR_EACH_OF (memory, ir_all_instructions(planner->forest->function))
    if (memory_is_local(memory) && memory_is_scalar(memory) == scalars && !loop_owns(loop, memory))
      arrput(found, memory);
  return found;
}

static bool is_written_in(const Loop *loop, Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (loop_has(loop, user) && memory_user_writes(user, memory))
      return true;
  return false;
}

// A routine that returns no pointer is taken not to keep the address either.
static bool has_other_names(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (memory_user_leaks(user, memory) && (!ir_is(user, LLVMCall) || ir_is_pointer(user)))
      return true;
  return false;
}

static bool may_be_written_in(const Planner *planner, const Loop *loop, Value memory) {
  if (is_written_in(loop, memory))
    return true;
  if (!has_other_names(memory))
    return false;
  Access whole = {memory, memory, NULL, false};
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (access.writes && memory_may_overlap(planner->region, &access, &whole))
      return true;
  return false;
}

bool gang_memory_may_change(const Planner *planner, const Plan *plan) {
  FOR_EACH_OF (memory, memory_around(planner, plan->loop, false))
    if (may_be_written_in(planner, plan->loop, memory))
      return true;
  return false;
}

bool gang_scalars_may_change(const Planner *planner, const Plan *plan) {
  FOR_EACH_OF (memory, memory_around(planner, plan->loop, true))
    if (!ir_has_tag(memory, TAG_PER_LANE) && may_be_written_in(planner, plan->loop, memory))
      return true;
  return false;
}

// back/lowering/sharing.c then gives each worker one.
static bool can_be_workers_own(const Loop *loop, Value scalar) {
  bool is_passed = false, is_used_outside = false;
  FOR_EACH_OF (user, memory_users(scalar)) {
    bool only_sets = ir_is(user, LLVMStore) && !memory_user_leaks(user, scalar);
    is_used_outside |= !loop_has(loop, user) && !only_sets && !ir_is_annotation(user);
    is_passed |= team_call_level(user) != ROUTINE_SEQ;
  }
  return is_passed && !is_used_outside;
}

bool gang_scalars_suit_workers(const Planner *planner, const Plan *plan) {
  FOR_EACH_OF (memory, memory_around(planner, plan->loop, true))
    if (!ir_has_tag(memory, TAG_PER_LANE) && may_be_written_in(planner, plan->loop, memory) &&
        !can_be_workers_own(plan->loop, memory))
      return false;
  return true;
}

// Lanes would share such a scalar.
static bool has_atomics(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (ir_address_of(user) && LLVMIsAtomic(user))
      return true;
  return false;
}

static bool is_read_after(const Loop *loop, Value memory) {
  Set *later = NULL;
  FOR_EACH_OF (block, ir_blocks_from(loop->exit, loop->header))
    set_add(&later, block);
  FOR_EACH_OF (user, memory_users(memory))
    if (set_has(later, ir_block_of(user)) && !ir_is_annotation(user) && !ir_is(user, LLVMStore))
      return true;
  return false;
}

static bool is_only_contributed(const Loop *loop, Value value) {
  FOR_EACH_OF (user, ir_users(value)) {
    bool passes_on = intrinsic_of(user) == INTRINSIC_FOLD && is_only_contributed(loop, user);
    if (!loop_has(loop, user) && !passes_on && intrinsic_of(user) != INTRINSIC_CONTRIBUTE)
      return false;
  }
  return true;
}

// A program that leaves the number of gangs open cannot tell a lane from one more gang, nor what
// part of a sum each gang should hold.
static bool recurrence_may_tell(const Recurrence *recurrence, bool are_gangs_fixed) {
  if (recurrence->kind == RECURRENCE_CARRIED && recurrence->reader)
    return true;
  bool is_sum = recurrence->kind == RECURRENCE_DECLARED || recurrence->kind == RECURRENCE_REDUCTION;
  return (are_gangs_fixed || !is_sum) && !is_only_contributed(recurrence->loop, recurrence->phi);
}

bool gang_scalars_may_tell(const Planner *planner, const Plan *plan) {
  assert(plan->loop->exit); // it is counted
  bool are_gangs_fixed = construct_has(planner->region->construct, CLAUSE_NUM_GANGS);
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence_may_tell(&recurrence, are_gangs_fixed))
      return true;
  FOR_EACH_OF (memory, memory_around(planner, plan->loop, true))
    if (may_be_written_in(planner, plan->loop, memory) &&
        (are_gangs_fixed || is_read_after(plan->loop, memory) || has_atomics(memory)))
      return true;
  return false;
}

// Whether a gang's part of a result holds nothing but what its iterations of the loop have added.
static bool is_made_in(const Loop *loop, Value code, Value part) {
  Value identity = reduction_identity(code, LLVMTypeOf(part));
  if (intrinsic_of(part) == INTRINSIC_FOLD)
    return LLVMGetOperand(part, FOLD_OLD) == identity &&
           is_made_in(loop, code, LLVMGetOperand(part, FOLD_PART));
  return ir_is(part, LLVMPHI) && ir_block_of(part) == loop->header &&
         ir_incoming(part, loop->preheader) == identity;
}

// Every gang runs the code around the loop, and so could count itself there.
static bool has_effects_around(const Planner *planner, const Loop *loop) {
  FOR_EACH_OF (access, memory_accesses(ir_blocks(planner->forest->function))) {
    Value write = access.instruction;
    if (!access.writes || loop_has(loop, write) ||
        (access.address && memory_is_local(memory_base(access.address))))
      continue;
    if (intrinsic_of(write) != INTRINSIC_CONTRIBUTE ||
        !is_made_in(loop, LLVMGetOperand(write, CONTRIBUTE_CODE),
                    LLVMGetOperand(write, CONTRIBUTE_PART)))
      return true;
  }
  return false;
}

static bool has_gang_dimensions(const Planner *planner) {
  FOR_EACH (clause, planner->region->construct->directive->clauses)
    if (clause.kind == CLAUSE_NUM_GANGS && clause.value_count > 1)
      return true;
  FOR_EACH (loop, planner->forest->loops)
    if (plan_of(planner, loop)->gang_dimension > 1)
      return true;
  return false;
}

// Such iterations may hand on a row or share a work array, although they are called independent.
bool gang_turns_are_known(const Planner *planner, const Plan *plan) {
  if (!planner->region || planner_is_kernels(planner) || !(plan->levels & LEVEL_GANG))
    return false;
  const Construct *construct = planner->region->construct;
  const Clause *gang = loop_clause(plan->loop, CLAUSE_GANG);
  return construct->has_one_gang ||
         (construct_has(construct, CLAUSE_NUM_GANGS) && gang->has_chunks);
}

bool gang_count_is_hidden(const Planner *planner, const Plan *plan) {
  const Loop *loop = plan->loop;
  if (!planner->region || planner->call_levels & LEVEL_GANG || has_gang_dimensions(planner))
    return false;
  if (planner_is_kernels(planner))
    return true;
  return !loop->parent && arrlen(planner->forest->roots) == 1 &&
         !gang_turns_are_known(planner, plan) && !block_is_on_cycle(loop->preheader) &&
         !has_effects_around(planner, loop) && !gang_memory_may_change(planner, plan) &&
         !gang_scalars_may_tell(planner, plan);
}

static bool is_run_by_lanes(const Planner *planner, Value instruction) {
  for (const Loop *loop = loop_around(planner->forest, ir_block_of(instruction)); loop;
       loop = loop->parent)
    if (plan_of(planner, loop)->is_shared && plan_of(planner, loop)->inside == SCOPE_LANE)
      return true;
  return false;
}

// Lanes each get their own copy of a scalar, as a temporary that no clause names needs. But they
// must have one between them if only routines touch it in the loop, and the code around sets it
// for them or reads what they leave.
static bool is_updated_together(const Planner *planner, const Loop *loop, Value memory) {
  bool is_used_around = false;
  FOR_EACH_OF (user, memory_users(memory)) {
    bool is_plain = ir_address_of(user) && !memory_user_leaks(user, memory);
    if (is_plain && loop_has(loop, user))
      return false;
    bool is_passed_in = ir_is(user, LLVMStore) && LLVMIsAArgument(LLVMGetOperand(user, 0));
    is_used_around |= is_plain && !is_passed_in && !is_run_by_lanes(planner, user);
  }
  return is_used_around && may_be_written_in(planner, loop, memory);
}

// An array is what lanes share.
static void make_array(Value memory) {
  ir_before(memory);
  Value array = ir_alloca(LLVMArrayType2(variable_storage_type(memory), 1));
  LLVMSetAlignment(array, LLVMGetAlignment(memory));
  ir_rename(array, ir_name(memory));
  ir_replace(memory, array);
}

void gang_scalars_share(const Planner *planner, const Plan *plan) {
  if (plan->inside == plan->outside)
    return;
  FOR_EACH_OF (memory, memory_around(planner, plan->loop, true))
    if (!ir_has_tag(memory, TAG_PER_LANE) && is_updated_together(planner, plan->loop, memory))
      make_array(memory);
}

// A contribution that follows a fold goes back to being that fold's old value and its result.
static void update_in_place(Value contribution) {
  Value code = LLVMGetOperand(contribution, 0), to = LLVMGetOperand(contribution, 1),
        part = LLVMGetOperand(contribution, 2);
  ir_before(contribution);
  Value old = reduction_access(ir_load(LLVMTypeOf(part), to));
  if (intrinsic_of(part) == INTRINSIC_FOLD && arrlen(ir_users(part)) == 1 &&
      LLVMGetOperand(part, FOLD_OLD) == reduction_identity(code, LLVMTypeOf(part))) {
    shim_move_before(part, contribution);
    LLVMSetOperand(part, 2, old);
  } else {
    part = reduction_apply(code, old, part);
  }
  reduction_access(ir_store(part, to));
  ir_erase(contribution);
}

// In kernels, what the construct itself sets aside is shared by the gangs of each nest.
static bool is_own_memory(const Region *region, Value address) {
  Value base = memory_base(address);
  return memory_is_local(base) && !call_has(base, CALLEE_ALLOCATES) &&
         (!region_is(region, DIRECTIVE_KERNELS) || ir_has_tag(base, TAG_PER_LANE));
}

void gang_results_settle(const Region *region) {
  assert(region->stage == REGION_SCHEDULED);
  bool changed = false;
  FOR_EACH_OF (fold, intrinsics_in(region->function, INTRINSIC_FOLD_MEMORY))
    if (is_own_memory(region, LLVMGetOperand(fold, ARRAY_TO)))
      LLVMSetOperand(fold, ARRAY_SHARED, ir_bool(false));
  FOR_EACH_OF (contribution, intrinsics_in(region->function, INTRINSIC_CONTRIBUTE))
    if (is_own_memory(region, LLVMGetOperand(contribution, 1))) {
      update_in_place(contribution);
      changed = true;
    }
  if (changed)
    simplify_tidy(region->function);
}
