// Works out which loops may run in parallel, and which can be collapsed.
#include "middle/loops/plan.h"

#include "abi/abi.h"
#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/loops/carried.h"

Plan *plan_of(const Planner *planner, const Loop *loop) {
  return &planner->plans[loop->number];
}

Loop *plan_innermost(const Plan *plan) {
  return arrlast(plan->nest);
}

static const Clause *clause_of(const Loop *loop, ClauseKind kind) {
  return loop->directive ? directive_find(loop->directive, kind, ACCORD_ON_GPU) : NULL;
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

static void examine_recurrences(const Planner *planner, Plan *plan) {
  FOR_EACH (recurrence, plan->recurrences) {
    if (recurrence.kind == RECURRENCE_CARRIED && plan->is_asserted)
      carried_report(planner, plan, &recurrence);
    else if (recurrence.kind == RECURRENCE_CARRIED && !recurrence_has_name(&recurrence))
      refuse(plan, "an intermediate value, such as the place in `maxloc`, is carried",
             "write it as loops with reductions");
    else if (recurrence.kind == RECURRENCE_CARRIED)
      refuse(plan,
             arena_format("loop carried scalar dependence of `%s`", recurrence_name(&recurrence)),
             "compute it from the loop index, or name it in a `private` or `reduction` clause");
    // Gangs meet only at the end of a parallel construct, so a result cannot be used before that.
    else if (recurrence.kind != RECURRENCE_DECLARED && !plan->is_asserted &&
             plan->loop->directive && !plan->loop->parent &&
             region_is(planner->region, DIRECTIVE_PARALLEL) &&
             !is_only_contributed(plan->loop, recurrence.phi))
      refuse(plan, arena_format("`%s` is used after it", recurrence_name(&recurrence)),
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
  return region_is(planner->region, DIRECTIVE_KERNELS);
}

// A proof that holds for all iterations of the loops around is evaluated once, before them.
static Proof prove(const Planner *planner, const Plan *plan) {
  const Loop *scope = plan->loop;
  for (const Loop *outer = scope->parent;
       outer && outer->trips && plan_of(planner, outer)->proof.condition; outer = outer->parent)
    scope = outer;
  bool by_mappings = planner->region && may_use_mappings(planner, plan->loop);
  Proof proof = dependence_test(planner->forest, plan->loop, scope, by_mappings);
  return proof.condition || scope == plan->loop
             ? proof
             : dependence_test(planner->forest, plan->loop, plan->loop, by_mappings);
}

bool plan_is_orphan(const Planner *planner, const Plan *plan) {
  return !planner->region || !construct_holds(planner->region->construct, plan->loop->directive);
}

static void read_directive(const Planner *planner, Plan *plan) {
  const Loop *loop = plan->loop;
  const Clause *gang = clause_of(loop, CLAUSE_GANG);
  plan->levels = (gang ? LEVEL_GANG : 0) | (clause_of(loop, CLAUSE_WORKER) ? LEVEL_WORKER : 0) |
                 (clause_of(loop, CLAUSE_VECTOR) ? LEVEL_VECTOR : 0);
  plan->gang_dimension = gang && gang->dimension ? gang->dimension : 1;
  plan->is_asserted =
      loop->directive && !clause_of(loop, CLAUSE_AUTO) &&
      (clause_of(loop, CLAUSE_INDEPENDENT) || loop->directive->implicit ||
       plan_is_orphan(planner, plan) || !region_is(planner->region, DIRECTIVE_KERNELS));
}

static bool is_wanted(const Planner *planner, const Plan *plan) {
  if (clause_of(plan->loop, CLAUSE_SEQ) ||
      (planner->region && region_is(planner->region, DIRECTIVE_SERIAL)))
    return false;
  return plan->is_asserted || (planner->region && (unit_options->autopar || plan->loop->directive ||
                                                   region_is(planner->region, DIRECTIVE_KERNELS)));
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
  examine_recurrences(planner, plan);
  if (plan->proof.condition && !plan->is_asserted)
    plan->proof = prove(planner, plan);
}

static bool join(const Planner *planner, Plan *plan, Loop *inner, bool promised) {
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

// An inner loop with no iterations would take the code between the loops with it.
static bool has_effects_between(const Loop *outer, const Loop *inner) {
  FOR_EACH_OF (instruction, ir_instructions_of(outer->blocks)) {
    Intrinsic intrinsic = intrinsic_of(instruction);
    bool is_mark =
        intrinsic == INTRINSIC_LOOP || intrinsic == INTRINSIC_BODY || intrinsic == INTRINSIC_FOLD;
    if (!loop_has(inner, instruction) && !is_mark && shim_has_effects(instruction) &&
        !ir_calls_intrinsic(instruction, "llvm.experimental.noalias.scope.decl"))
      return true;
  }
  return false;
}

static void collapse_as_asked(const Planner *planner, Plan *plan) {
  for (bool joined = true; joined && plan->proof.condition;) {
    joined = false;
    FOR_EACH (inner, plan_innermost(plan)->children)
      if (!joined && inner->token == plan->loop->token &&
          !(joined = join(planner, plan, inner, true)))
        info_add(planner->function_name, inner->location, "Loop is not collapsed: %s",
                 plan_of(planner, inner)->proof.obstacle
                     ? plan_of(planner, inner)->proof.obstacle
                     : "its trip count depends on the loops around it");
  }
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
  FOR_EACH_OF (user, inner->loop->directive ? ir_users(inner->loop->token) : NULL)
    if (intrinsic_of(user) == INTRINSIC_FOLD && !is_in_a_web(plan->recurrences, user))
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

// A step between the loops would be taken once for each iteration of the inner one. Each loop that
// has joined the nest may have reductions of its own.
static bool steps_are_inside(const Planner *planner, const Plan *plan, const Loop *inner) {
  FOR_EACH (loop, plan->nest)
    FOR_EACH (recurrence, plan_of(planner, loop)->recurrences) {
      Set *seen = NULL;
      bool accumulates =
          recurrence.kind == RECURRENCE_REDUCTION || recurrence.kind == RECURRENCE_DECLARED;
      if (accumulates && !is_handed_through(ir_incoming(recurrence.phi, loop->latch),
                                            recurrence.phi, inner, &seen))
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
    if (!loop_make_invariant(plan->loop, loop->trips ? loop->trips : ir_int64(0), false))
      return false;
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind == RECURRENCE_LAST &&
        !set_has(recurrence.web, ir_incoming(recurrence.phi, plan->loop->latch)))
      return false;
  return other->proof.condition && !has_effects_between(outer, inner) &&
         results_flow_through(plan, other) && steps_are_inside(planner, plan, inner) &&
         reads_between_are_safe(planner, outer, inner) && join(planner, plan, inner, false);
}

bool plan_writes_gang_memory(const Plan *plan) {
  Set *seen = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(plan->loop->blocks))
    FOR_EACH_OF (operand, ir_operands(instruction)) {
      Value base = ir_is_pointer(operand) ? memory_base(operand) : NULL;
      if (base && memory_is_local(base) && !memory_is_scalar(base) &&
          !ir_is(instruction, LLVMGetElementPtr) && memory_user_writes(instruction, base) &&
          set_add(&seen, base) && !loop_owns(plan->loop, base))
        return true;
    }
  return false;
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
