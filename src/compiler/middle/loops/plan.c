// Works out which loops may run in parallel, and which can be collapsed.
//
// A loop's plan gets a condition, under which its iterations may run in any order and at once, if
// the loop is counted and either the user says so or both of these are proved: it carries no scalar
// but reductions and last values (recurrence.c), and its iterations touch separate memory
// (dependence.c). Otherwise it gets an obstacle, which -Minfo shows.
//
// A collapsed nest runs the outer loop's body once for each pair of iterations, with just one
// iteration of the inner loop in it. Two pairs differ in the outer loop or else in the inner, so
// they are independent if both conditions hold. The pairs can be numbered if the inner loop is
// always reached, and its count and condition are known before the nest. What remains is the code
// between the loops, which now runs once for each inner iteration, and so not at all if there are
// none. With a `collapse` or `tile` clause the user answers for it. Otherwise it must have no
// effects, read nothing that the nest writes, take no step of a reduction, and set no last value.
#include "middle/loops/plan.h"

#include "middle/hooks.h"
#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/loops/carried.h"
#include "middle/loops/counting.h"
#include "middle/loops/estimates.h"
#include "middle/loops/invariants.h"

#include <assert.h>
#include <sys/param.h>

Plan *plan_of(const Planner *planner, const Loop *loop) {
  assert(planner->plans[loop->number].loop == loop);
  return &planner->plans[loop->number];
}

Loop *plan_innermost(const Plan *plan) {
  return arrlast(plan->nest);
}

int64_t plan_most_trips(const Planner *planner, const Plan *plan) {
  int64_t total = 1;
  FOR_EACH (loop, plan->nest) {
    total *= plan_of(planner, loop)->most_trips;
    total = MIN(total, COUNTLESS_TRIPS);
  }
  return total;
}

bool planner_is_kernels(const Planner *planner) {
  return planner->region && region_is(planner->region, DIRECTIVE_KERNELS);
}

// The checker still holds the loops of such a construct to be independent.
bool planner_is_serial(const Planner *planner) {
  if (!planner->region || planner_is_kernels(planner))
    return false;
  const Construct *construct = planner->region->construct;
  bool has_workers = construct_has(construct, CLAUSE_NUM_WORKERS) && !construct->has_one_worker;
  return region_is(planner->region, DIRECTIVE_SERIAL) ||
         (construct->has_one_gang && construct->has_one_lane && !has_workers &&
          !unit_hooks->is_race_an_error);
}

static void refuse(Plan *plan, const char *obstacle, const char *cure) {
  plan->proof = (Proof){NULL, obstacle, cure, false};
}

static bool is_only_contributed(const Loop *loop, Value phi) {
  FOR_EACH_OF (user, ir_users(phi))
    if (!loop_has(loop, user) && intrinsic_of(user) != INTRINSIC_CONTRIBUTE)
      return false;
  return true;
}

// Gangs meet only at the end of a parallel construct, so a result cannot be used before that.
static bool is_needed_too_soon(const Planner *planner, const Plan *plan,
                               const Recurrence *recurrence) {
  if (!planner->region)
    return recurrence->kind != RECURRENCE_DECLARED && plan->loop->directive;
  return recurrence->kind != RECURRENCE_DECLARED && plan->loop->directive && !plan->loop->parent &&
         region_is(planner->region, DIRECTIVE_PARALLEL) &&
         !is_only_contributed(plan->loop, recurrence->phi);
}

// No clause can name a search, so the standard has it a race wherever it is declared independent.
static bool is_search_a_race(const Planner *planner, const Plan *plan,
                             const Recurrence *recurrence) {
  return recurrence->kind == RECURRENCE_PLACE &&
         (unit_hooks->is_race_an_error || !planner->region ||
          is_needed_too_soon(planner, plan, recurrence));
}

static void examine_recurrence(const Planner *planner, Plan *plan, const Recurrence *recurrence) {
  bool is_carried = recurrence->kind == RECURRENCE_CARRIED;
  if (plan->is_asserted) {
    if (is_carried || is_search_a_race(planner, plan, recurrence))
      carried_report(planner->forest, recurrence);
  } else if (is_carried && !recurrence_has_name(recurrence)) {
    refuse(plan, "an intermediate value is carried", "write it as loops with reductions");
  } else if (is_carried) {
    refuse(plan,
           arena_format("loop carried scalar dependence of `%s`", recurrence_name(recurrence)),
           "compute it from the loop index, or name it in a `private` or `reduction` clause");
  } else if (is_needed_too_soon(planner, plan, recurrence)) {
    refuse(plan, arena_format("`%s` is used after it", recurrence_name(recurrence)),
           "split the construct");
  }
}

// Such a proof often fails at launch, and must not then leave idle the lanes of a parallel loop
// around.
static bool may_use_mappings(const Planner *planner, const Loop *loop) {
  for (const Loop *outer = loop->parent; outer; outer = outer->parent) {
    const Proof *proof = &plan_of(planner, outer)->proof;
    if (proof->condition && !proof->rests_on_mappings)
      return false;
  }
  return planner_is_kernels(planner);
}

// A proof that holds for all iterations of the loops around is evaluated once, before them.
static Proof prove(const Planner *planner, const Plan *plan) {
  assert(planner->has_lanes); // otherwise loops are parallel only on the user's word
  const Loop *scope = plan->loop;
  for (const Loop *outer = scope->parent;
       outer && outer->trips && plan_of(planner, outer)->proof.condition; outer = outer->parent)
    scope = outer;
  bool by_mappings = may_use_mappings(planner, plan->loop);
  Proof proof = dependence_test(planner->forest, plan->loop, scope, by_mappings);
  if (proof.condition || scope == plan->loop)
    return proof;
  return dependence_test(planner->forest, plan->loop, plan->loop, by_mappings);
}

bool plan_is_orphan(const Planner *planner, const Plan *plan) {
  return !planner->region || !construct_holds(planner->region->construct, plan->loop->directive);
}

static unsigned levels_named(const Loop *loop) {
  unsigned levels = 0;
  if (loop_clause(loop, CLAUSE_GANG))
    levels |= LEVEL_GANG;
  if (loop_clause(loop, CLAUSE_WORKER))
    levels |= LEVEL_WORKER;
  if (loop_clause(loop, CLAUSE_VECTOR))
    levels |= LEVEL_VECTOR;
  return levels;
}

// A directive means `independent` unless it says `auto`, or stands in a kernels construct.
static bool is_asserted(const Planner *planner, const Plan *plan) {
  const Loop *loop = plan->loop;
  if (!loop->directive || loop_clause(loop, CLAUSE_AUTO))
    return false;
  return loop_clause(loop, CLAUSE_INDEPENDENT) || loop->directive->implicit ||
         plan_is_orphan(planner, plan) || !planner_is_kernels(planner);
}

static void read_directive(const Planner *planner, Plan *plan) {
  const Clause *gang = loop_clause(plan->loop, CLAUSE_GANG);
  plan->levels = levels_named(plan->loop);
  plan->gang_dimension = gang && gang->dimension ? gang->dimension : 1;
  plan->is_asserted = is_asserted(planner, plan);
}

static bool is_wanted(const Planner *planner, const Plan *plan) {
  if (loop_clause(plan->loop, CLAUSE_SEQ) || planner_is_serial(planner))
    return false;
  if (plan->is_asserted || planner_is_kernels(planner))
    return true;
  return planner->has_lanes && (unit_options->autopar || plan->loop->directive);
}

static void examine(const Planner *planner, Plan *plan) {
  Loop *loop = plan->loop;
  read_directive(planner, plan);
  if (!is_wanted(planner, plan))
    return;
  if (loop->uncounted) {
    refuse(plan, loop->uncounted, loop->cure);
    return;
  }
  plan->recurrences = recurrences_of(loop);
  plan->proof.condition = ir_bool(true);
  FOR_EACH (recurrence, plan->recurrences)
    examine_recurrence(planner, plan, &recurrence);
  if (plan->proof.condition && !plan->is_asserted)
    plan->proof = prove(planner, plan);
}

static bool join(const Planner *planner, Plan *plan, Loop *inner, bool promised) {
  assert(plan->proof.condition && inner->parent == plan_innermost(plan));
  Plan *other = plan_of(planner, inner);
  if (!other->proof.condition ||
      !loop_always_runs(planner->forest, inner->parent, inner->preheader) ||
      !loop_make_invariant(plan->loop, inner->trips, promised) ||
      !loop_make_invariant(plan->loop, other->proof.condition, false))
    return false;
  ir_at_end(plan->loop->preheader);
  plan->proof.condition = ir_and(plan->proof.condition, other->proof.condition);
  plan->proof.rests_on_aliasing |= other->proof.rests_on_aliasing;
  FOR_EACH (loop, other->nest) {
    arrput(plan->nest, loop);
    plan_of(planner, loop)->collapsed_into = plan;
  }
  return true;
}

Value *loop_own_effects(const Loop *loop) {
  Value *effects = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(loop->blocks)) {
    Intrinsic intrinsic = intrinsic_of(instruction);
    bool is_own =
        intrinsic != INTRINSIC_LOOP && intrinsic != INTRINSIC_BODY && intrinsic != INTRINSIC_FOLD;
    FOR_EACH (inner, loop->children)
      is_own &= !loop_has(inner, instruction);
    if (is_own && shim_has_effects(instruction) &&
        !ir_calls_intrinsic(instruction, "llvm.experimental.noalias.scope.decl"))
      arrput(effects, instruction);
  }
  return effects;
}

static bool join_as_asked(const Planner *planner, Plan *plan) {
  Loop **children = plan_innermost(plan)->children;
  FOR_EACH (inner, children) {
    if (inner->token != plan->loop->token)
      continue;
    if (join(planner, plan, inner, true))
      return true;
    const char *obstacle = plan_of(planner, inner)->proof.obstacle;
    info_add(planner->function_name, inner->location, "Loop is not collapsed: %s",
             obstacle ? obstacle : "its trip count depends on the loops around it");
  }
  return false;
}

static void collapse_as_asked(const Planner *planner, Plan *plan) {
  for (bool joined = plan->proof.condition; joined;)
    joined = join_as_asked(planner, plan);
}

static bool is_in_a_web(Recurrence *recurrences, Value value) {
  FOR_EACH (recurrence, recurrences)
    if (set_has(recurrence.web, value))
      return true;
  return false;
}

// Whatever the inner loop works out must only go on accumulating in the outer one.
static bool results_flow_through(const Plan *plan, const Plan *inner) {
  FOR_EACH (recurrence, inner->recurrences)
    if (recurrence.kind != RECURRENCE_DECLARED && !is_in_a_web(plan->recurrences, recurrence.phi))
      return false;
  FOR_EACH_OF (fold, loop_intrinsics(inner->loop, INTRINSIC_FOLD))
    if (!is_in_a_web(plan->recurrences, fold))
      return false;
  return true;
}

// Whether a value is the phi's own, changed nowhere but in the inner loop.
static bool is_handed_through(Value value, Value phi, const Loop *inner, Set **seen) {
  if (value == phi || !set_add(seen, value))
    return true;
  if (!LLVMIsAInstruction(value))
    return false;
  if (loop_has(inner, value))
    return ir_is(value, LLVMPHI) && ir_block_of(value) == inner->header &&
           is_handed_through(ir_incoming(value, inner->preheader), phi, inner, seen);
  if (intrinsic_of(value) == INTRINSIC_FOLD)
    return is_handed_through(LLVMGetOperand(value, 2), phi, inner, seen);
  if (!ir_is(value, LLVMPHI) && !LLVMIsACastInst(value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!is_handed_through(operand, phi, inner, seen))
      return false;
  return true;
}

// A step between the loops would be taken once for each iteration of the inner one, and a last
// value that is set there would be lost if there are none. Each loop that has joined the nest may
// have recurrences of its own.
static bool steps_are_inside(const Planner *planner, const Plan *plan, const Loop *inner) {
  FOR_EACH (loop, plan->nest)
    FOR_EACH (recurrence, plan_of(planner, loop)->recurrences) {
      Set *seen = NULL;
      if (recurrence.kind != RECURRENCE_CARRIED &&
          !is_handed_through(ir_incoming(recurrence.phi, loop->latch), recurrence.phi, inner,
                             &seen))
        return false;
    }
  return true;
}

static bool reads_between_are_safe(const Planner *planner, const Loop *outer, const Loop *inner) {
  Access *accesses = memory_accesses(outer->blocks);
  FOR_EACH (read, accesses)
    if (!loop_has(inner, read.instruction))
      FOR_EACH (write, accesses)
        if (write.writes && memory_may_overlap(planner->region, &write, &read))
          return false;
  return true;
}

bool plan_absorb_inner(const Planner *planner, Plan *plan) {
  Loop *outer = plan_innermost(plan);
  if (arrlen(outer->children) != 1)
    return false;
  Loop *inner = outer->children[0];
  const Plan *other = plan_of(planner, inner);
  // If the inner loop's test failed at launch, it would take the outer loop's parallelism with it.
  if (plan->is_asserted && other->proof.condition != ir_bool(true))
    return false;
  FOR_EACH (loop, other->nest)
    if (loop->trips && !loop_make_invariant(plan->loop, loop->trips, false))
      return false;
  // An inner loop with no iterations would take the code between the loops with it.
  return other->proof.condition && !loop_own_effects(outer) && results_flow_through(plan, other) &&
         steps_are_inside(planner, plan, inner) && reads_between_are_safe(planner, outer, inner) &&
         join(planner, plan, inner, false);
}

// The clauses of a directive take effect around its outermost loop. An inner one that was not
// collapsed into that is on its own, like any loop without a directive.
static void dissociate(const Planner *planner, Plan *plan) {
  Loop *loop = plan->loop;
  loop->directive = NULL;
  loop->token = NO_LOOP;
  loop->position = 0;
  *plan = (Plan){loop, plan->nest};
  examine(planner, plan);
}

void plans_examine(Planner *planner) {
  assert(forest_is_current(planner->forest));
  Loop **loops = planner->forest->loops;
  planner->plans = arena_allocate((arrlen(loops) + 1) * sizeof(Plan));
  FOR_EACH (loop, loops) {
    planner->plans[loop_index].loop = loop;
    arrput(planner->plans[loop_index].nest, loop);
    loop_count(loop);
  }
  FOR_EACH (loop, loops)
    examine(planner, plan_of(planner, loop));
  FOR_EACH (loop, loops)
    if (loop->directive && !loop->position)
      collapse_as_asked(planner, plan_of(planner, loop));
    else if (loop->directive && !plan_of(planner, loop)->collapsed_into)
      dissociate(planner, plan_of(planner, loop));
}
