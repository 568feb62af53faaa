// What can be done with rows: the iterations of a gang loop that leaves lanes to the loops inside.
//
// A few long rows leave most of a GPU idle, unless several gangs take a slice each. All of them run
// the row's own code, and share out the iterations of each loop in it. They never wait for each
// other, but after the last loop only the gang that arrives last goes on, with the reductions of
// all (back/lowering/slices.c). That gives the results of one gang if:
//
// - The row's own code has no effects before that point, so that it can be repeated.
// - What one of its loops writes, neither that code nor another of the loops touches. Then it does
//   not matter how far the other gangs have got, and all take the same branches.
// - No loop but the last has a result, and none runs twice.
// - Nothing is private to a gang, and nothing passes from one row to the next.
#include "middle/loops/rows.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "middle/callees.h"
#include "middle/loops/invariants.h"
#include "middle/loops/ranges.h"

// One gang has lanes enough for a shorter loop.
enum { SHORTEST_SLICED_LOOP = 2 * ACCORD_MOST_LANES };

bool rows_have_private_memory(const Plan *plan) {
  FOR_EACH_OF (instruction, ir_instructions_of(plan_innermost(plan)->blocks))
    if (ir_calls_intrinsic(instruction, "llvm.lifetime.start") ||
        intrinsic_of(instruction) == INTRINSIC_STORAGE || call_has(instruction, CALLEE_ALLOCATES) ||
        (LLVMIsAAllocaInst(instruction) && !memory_is_scalar(instruction)))
      return true;
  return loop_intrinsics(plan->loop, INTRINSIC_STORAGE);
}

// What is inside a loop that takes the lanes does not count.
static bool has_unbounded_loop(const Planner *planner, Affine *affine, const Loop *loop) {
  FOR_EACH (child, loop->children) {
    const Plan *plan = plan_of(planner, child);
    bool takes_lanes = plan->proof.condition && plan->levels != LEVEL_WORKER;
    if (takes_lanes ? !range_build_last(affine, child) : has_unbounded_loop(planner, affine, child))
      return true;
  }
  return false;
}

bool rows_are_uneven(const Planner *planner, const Plan *plan) {
  Affine affine = {planner->forest, plan->loop, NULL};
  FOR_EACH (loop, planner->forest->loops)
    if (loop->trips && loop_is_within(loop, plan->loop))
      loop_make_invariant(plan->loop, loop->trips, false);
  ir_at_end(plan->loop->preheader);
  return has_unbounded_loop(planner, &affine, plan_innermost(plan));
}

// ---- Slices ----

static bool has_results(const Planner *planner, const Plan *plan) {
  FOR_EACH (loop, plan->nest)
    if (plan_of(planner, loop)->recurrences || loop_intrinsics(loop, INTRINSIC_FOLD))
      return true;
  return false;
}

static bool has_only_reductions(const Plan *plan) {
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind != RECURRENCE_REDUCTION && recurrence.kind != RECURRENCE_DECLARED)
      return false;
  return true;
}

// A `goto` could lead from a loop back to itself, or to an earlier one.
static bool may_go_back(const Loop *row, const Loop *loop) {
  FOR_EACH_OF (block, ir_blocks_from(loop->exit, row->header))
    FOR_EACH (other, row->children)
      if (other->header == block && other->number <= loop->number)
        return true;
  return false;
}

static bool loops_suit_slices(const Planner *planner, const Loop *row) {
  bool has_long_loop = false;
  FOR_EACH (loop, row->children) {
    const Plan *inner = plan_of(planner, loop);
    if (!inner->is_shared || inner->inside != SCOPE_LANE || may_go_back(row, loop) ||
        (loop == arrlast(row->children) ? !has_only_reductions(inner)
                                        : has_results(planner, inner)))
      return false;
    has_long_loop |= plan_most_trips(planner, inner) >= SHORTEST_SLICED_LOOP;
  }
  return has_long_loop;
}

static bool follows_last_loop(const Planner *planner, const Loop *row, Value instruction) {
  return shim_dominates(planner->forest->analyses, arrlast(row->children)->exit,
                        ir_block_of(instruction));
}

static bool is_plain_and_shared(const Access *access) {
  return ir_address_of(access->instruction) && !LLVMIsAtomic(access->instruction) &&
         !memory_is_local(memory_base(access->address));
}

static bool own_code_suits_slices(const Planner *planner, const Plan *plan) {
  const Loop *row = plan_innermost(plan);
  FOR_EACH (loop, plan->nest)
    FOR_EACH_OF (effect, loop_own_effects(loop))
      if (!loop_has(row, effect) || !follows_last_loop(planner, row, effect))
        return false;
  FOR_EACH_OF (access, memory_accesses(plan->loop->blocks))
    if (!is_plain_and_shared(&access))
      return false;
  return !has_results(planner, plan) && !rows_have_private_memory(plan);
}

static Value build_loop_is_apart(const Planner *planner, const Plan *plan, const Loop *loop) {
  Access *writes = NULL, *others = NULL;
  FOR_EACH_OF (access, memory_accesses(plan->loop->blocks))
    if (!loop_has(loop, access.instruction)) {
      if (!follows_last_loop(planner, loop->parent, access.instruction))
        arrput(others, access);
    } else if (access.writes) {
      arrput(writes, access);
    }
  return dependence_build_apart(planner->forest, plan->loop, writes, others);
}

static bool has_many_rows(const Plan *plan) {
  int64_t trips;
  FOR_EACH (loop, plan->nest)
    if (ir_constant_of(loop->trips, &trips) && trips > ACCORD_MOST_SLICED_ROWS)
      return true;
  return false;
}

Value rows_build_may_slice(const Planner *planner, const Plan *plan) {
  const Loop *row = plan_innermost(plan);
  if (!plan->leeway.hides_gangs || plan->leeway.is_uneven || has_many_rows(plan) ||
      !loops_suit_slices(planner, row) || !own_code_suits_slices(planner, plan))
    return ir_bool(false);
  Value condition = plan->proof.condition;
  FOR_EACH (loop, row->children)
    condition = ir_and(condition, build_loop_is_apart(planner, plan, loop));
  return condition;
}
