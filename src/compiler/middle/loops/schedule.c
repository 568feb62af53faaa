// Takes a function's loops from directives to nests.
//
// What makes loops or blocks comes first, and then hoisting, so that one forest serves from the
// plans to the end. Everything is decided and reported on the loops as the user wrote them. Only
// then does `commit` rewrite them, which spoils the inductions and recurrences that the decisions
// rest on.
#include "middle/loops/schedule.h"

#include "abi/abi.h"
#include "middle/hooks.h"
#include "middle/intrinsics.h"
#include "middle/loops/accumulators.h"
#include "middle/loops/array_statements.h"
#include "middle/loops/contiguity.h"
#include "middle/loops/estimates.h"
#include "middle/loops/extents.h"
#include "middle/loops/folds.h"
#include "middle/loops/gang_state.h"
#include "middle/loops/hoisting.h"
#include "middle/loops/late_results.h"
#include "middle/loops/levels.h"
#include "middle/loops/plan_report.h"
#include "middle/loops/team_calls.h"
#include "middle/loops/unread.h"
#include "middle/routines.h"
#include "middle/simplify.h"

#include <assert.h>

// If the condition may fail, one lane must be able to take the iterations in their order.
static ptrdiff_t fastest_loop(const Planner *planner, const Plan *plan) {
  ptrdiff_t fastest = arrlen(plan->nest) - 1;
  if (plan->proof.condition != ir_bool(true) || plan->inside != SCOPE_LANE)
    return fastest;
  FOR_EACH (loop, plan->nest)
    if (loop_contiguity(planner->forest, loop) >
        loop_contiguity(planner->forest, plan->nest[fastest]))
      fastest = loop_index;
  return fastest;
}

static Nest describe_nest(const Planner *planner, const Plan *plan) {
  Nest nest = {.fastest = fastest_loop(planner, plan),
               .gang_dimension = plan->on_gangs ? plan->gang_dimension : 0,
               .outside = plan->outside,
               .inside = plan->inside,
               .line = plan->loop->location.line,
               .is_innermost = !plan_innermost(plan)->children,
               .repeats = estimate_repeats(planner->forest, plan_innermost(plan)),
               .leeway = plan->leeway};
  Value *arguments = NULL;
  arrput(arguments, plan->proof.condition);
  arrput(arguments, ir_int64(1));
  arrput(arguments, plan->may_slice ? plan->may_slice : ir_bool(false));
  ir_at_end(plan->loop->preheader);
  assert(!loop_has(plan->loop, plan->proof.condition));
  FOR_EACH (loop, plan->nest) {
    assert(loop->trips && !loop_has(plan->loop, loop->trips));
    arrput(nest.directives, loop->directive);
    arguments[SHARE_TOTAL] = ir_multiply(arguments[SHARE_TOTAL], loop->trips);
    if (arrlen(plan->nest) > 1)
      arrput(arguments,
             ir_add(build_safe_division(LLVMUDiv, ir_int64(INT64_MAX), loop->trips), ir_int64(1)));
  }
  nest.share = intrinsic_build_with(INTRINSIC_SHARE, ir_void, arguments, arrlen(arguments));
  return nest;
}

static void resolve_tokens(Value function) {
  FOR_EACH_OF (body, intrinsics_in(function, INTRINSIC_BODY))
    ir_erase(body);
  FOR_EACH_OF (token, intrinsics_in(function, INTRINSIC_LOOP))
    ir_replace(token, NO_LOOP);
  FOR_EACH_OF (fold, intrinsics_in(function, INTRINSIC_FOLD))
    if (LLVMGetOperand(fold, 3) == reduction_identity(LLVMGetOperand(fold, 1), LLVMTypeOf(fold))) {
      ir_replace(fold, LLVMGetOperand(fold, 2));
    } else if (!LLVMIsAConstant(LLVMGetOperand(fold, 0)) || LLVMGetOperand(fold, 0) == NO_LOOP) {
      fold_resolve(fold);
    }
}

static Nest *commit(const Planner *planner) {
  assert(forest_is_current(planner->forest));
  Nest *nests = NULL;
  Plan **shared = NULL;
  Loop **loops = planner->forest->loops;
  FOR_EACH (loop, loops)
    if (plan_of(planner, loop)->is_shared) {
      arrput(shared, &planner->plans[loop_index]);
      arrput(nests, describe_nest(planner, arrlast(shared)));
    }
  for (ptrdiff_t i = arrlen(loops) - 1; i >= 0; i--)
    folds_refine_clauses(loops[i]);
  for (ptrdiff_t i = arrlen(loops) - 1; i >= 0; i--)
    if (planner->plans[i].is_shared || planner->plans[i].collapsed_into)
      loop_make_canonical(loops[i]);
  FOR_EACH (plan, shared) {
    FOR_EACH (loop, plan->nest)
      arrput(nests[plan_index].counters, loop->counter);
    folds_build(plan->nest, ir_int32(plan_index));
    if (plan->loop->directive && !plan->loop->position)
      LLVMReplaceAllUsesWith(plan->loop->token, ir_int32(plan_index));
  }
  resolve_tokens(planner->forest->function);
  return nests;
}

// A private pointer that is only pointed elsewhere needs no copy of its target.
static void drop_unused_storage(Value function) {
  FOR_EACH_OF (storage, intrinsics_in(function, INTRINSIC_STORAGE)) {
    Value *users = ir_users(storage);
    if (arrlen(users) == 1 && intrinsic_of(users[0]) == INTRINSIC_RELEASE) {
      ir_erase(users[0]);
      ir_erase(storage);
    }
  }
}

static void prepare_loops(const Region *region, Value function) {
  drop_unused_storage(function);
  if (region)
    gang_results_settle(region);
  if (unit_is_fortran())
    array_statements_prepare(region, function);
  else
    loops_hoist(region, function);
  if (region && unit_hooks->may_tune) {
    unread_variables_remove(function);
    accumulators_promote(region);
    results_store_late(region);
  }
}

static Nest *schedule(const Region *region, Value function, const char *name, bool has_lanes,
                      PlanObserver *observe) {
  prepare_loops(region, function);
  Planner planner = {forest_build(region, function), region, name, has_lanes};
  plans_examine(&planner);
  team_calls_survey(&planner);
  if (region)
    extents_infer(planner.forest);
  levels_choose(&planner);
  FOR_EACH (loop, planner.forest->loops) {
    levels_check_uncounted(&planner, plan_of(&planner, loop));
    if (has_lanes)
      plan_report(&planner, &planner.plans[loop_index]);
  }
  team_calls_mark(&planner);
  FOR_EACH (loop, planner.forest->loops)
    if (plan_of(&planner, loop)->is_shared)
      gang_scalars_share(&planner, plan_of(&planner, loop));
  if (observe)
    observe(&planner);
  Nest *nests = commit(&planner);
  forest_free(planner.forest);
  return nests;
}

Nest *schedule_region(Region *region, PlanObserver *observe) {
  region_advance(region, REGION_SCHEDULED);
  return schedule(region, region->function, region->function_name, true, observe);
}

Nest *schedule_for_team(Value version, const char *name) {
  return schedule(NULL, version, name, true, NULL);
}

Nest *schedule_routine(Value function, PlanObserver *observe) {
  bool has_gang_loop = false;
  const Directive *routine = routine_of(function);
  FOR_EACH_OF (token, intrinsics_in(function, INTRINSIC_LOOP))
    has_gang_loop |= directive_find(unit_options->directives[ir_constant_operand(token, 0)],
                                    CLAUSE_GANG, ACCORD_ON_GPU) ||
                     (routine && directive_find(routine, CLAUSE_GANG, ACCORD_ON_GPU));
  // An observer needs a plan for every loop that is declared independent.
  if (!has_gang_loop && !observe && !intrinsics_in(function, INTRINSIC_OVERLAY)) {
    resolve_tokens(function);
    return NULL;
  }
  simplify_inline_sparingly(function, function_name(function));
  simplify_to_values(function);
  return schedule(NULL, function, function_name(function), false, observe);
}
