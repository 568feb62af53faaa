// Decides which loops run in parallel, and across which gangs, workers and lanes.
#include "middle/loops/plan.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/array_reductions.h"
#include "middle/loops/assignment.h"
#include "middle/loops/bypass.h"
#include "middle/loops/contiguity.h"
#include "middle/loops/extents.h"
#include "middle/loops/gang_state.h"
#include "middle/loops/ranges.h"
#include "middle/routines.h"
#include "middle/simplify.h"

// Loops with fewer iterations are not worth a launch, or lanes, of their own.
enum { SHORT_LOOP = 16, WARP_SIZED_LOOP = 64 };

typedef struct Context {
  Scope scope;
  unsigned gangs_left; // the highest gang dimension that is still free
  bool in_nest;
  bool is_alone; // no other loop shares its iterations out among the same gangs
} Context;

static bool is_kernels(const Planner *planner) {
  return planner->region && region_is(planner->region, DIRECTIVE_KERNELS);
}

static bool has_fewer_trips(const Plan *plan, int64_t limit) {
  int64_t total = 1, trips;
  FOR_EACH (loop, plan->nest) {
    if (!ir_constant_of(loop->trips, &trips) || trips >= limit)
      return false;
    total *= trips;
  }
  return total < limit;
}

// The levels that directives name on the loops inside.
static unsigned levels_inside(const Planner *planner, const Loop *loop) {
  unsigned levels = 0;
  FOR_EACH (child, loop->children) {
    const Plan *plan = plan_of(planner, child);
    levels |= (plan->proof.condition ? plan->levels : 0) | levels_inside(planner, child);
  }
  return levels;
}

static int contiguity(const Planner *planner, const Plan *plan) {
  int best = 0;
  FOR_EACH (loop, plan->nest) {
    int own = loop_contiguity(planner->forest, loop);
    best = own > best ? own : best;
  }
  return best;
}

// The best contiguity among the loops inside that could take the lanes, doubled, plus one for a
// loop that has a directive; -1 if there is none.
static int best_inside(const Planner *planner, const Loop *loop) {
  int best = -1;
  FOR_EACH (child, loop->children) {
    const Plan *plan = plan_of(planner, child);
    int own = best_inside(planner, child);
    if (plan->proof.condition && !has_fewer_trips(plan, SHORT_LOOP)) {
      int score = 2 * contiguity(planner, plan) + (child->directive != NULL);
      own = score > own ? score : own;
    }
    best = own > best ? own : best;
  }
  return best;
}

static bool leaves_lanes_to_inner(const Planner *planner, const Plan *plan) {
  const Loop *innermost = plan_innermost(plan);
  if (levels_inside(planner, innermost) & LEVEL_LANES)
    return true;
  int best = plan->levels & LEVEL_VECTOR ? -1 : best_inside(planner, innermost);
  return best >= 0 && (plan->levels || best > 2 * contiguity(planner, plan));
}

static void collapse_further(const Planner *planner, Plan *plan, Context context) {
  // Gang loops of one construct must keep giving the same iterations to the same gangs.
  if (!planner->region || (plan->on_gangs && !context.is_alone))
    return;
  if ((context.in_nest || !is_kernels(planner)) && gang_memory_may_change(planner, plan))
    return;
  while (plan_innermost(plan)->children) {
    const Plan *inner = plan_of(planner, plan_innermost(plan)->children[0]);
    bool both_gang = is_kernels(planner) && inner->levels & LEVEL_GANG;
    bool is_named = (plan->levels | inner->levels) && !is_kernels(planner);
    bool helps = inner->loop->directive || is_kernels(planner) ||
                 (inner->proof.condition && contiguity(planner, inner) > contiguity(planner, plan));
    if ((is_named && !both_gang) || !helps || !plan_absorb_inner(planner, plan))
      return;
    plan->levels |= inner->levels;
  }
}

// Short or uneven inner loops suit a warp each; the rest of the gang takes other iterations.
static bool suits_workers(const Planner *planner, const Plan *plan) {
  const Loop *outer = plan_innermost(plan);
  FOR_EACH_OF (instruction, ir_instructions_of(outer->blocks))
    if (ir_calls_intrinsic(instruction, "llvm.lifetime.start") ||
        intrinsic_of(instruction) == INTRINSIC_STORAGE || call_has(instruction, CALLEE_ALLOCATES))
      return false;
  FOR_EACH_OF (user, plan->loop->directive ? ir_users(plan->loop->token) : NULL)
    if (intrinsic_of(user) == INTRINSIC_STORAGE)
      return false;
  FOR_EACH (child, outer->children) {
    const Plan *inner = plan_of(planner, child);
    Affine affine = {planner->forest, plan->loop, NULL};
    ir_at_end(plan->loop->preheader);
    if (!inner->proof.condition || child->children ||
        (range_build_last(&affine, child) && !has_fewer_trips(inner, WARP_SIZED_LOOP + 1)))
      return false;
  }
  return !(levels_inside(planner, outer) & LEVEL_WORKER) && !gang_scalars_may_change(planner, plan);
}

static bool takes_gangs(const Planner *planner, const Plan *plan, Context context) {
  if (!context.gangs_left || context.scope != SCOPE_GANG)
    return false;
  if (is_kernels(planner))
    return !context.in_nest && (plan->loop->directive || !has_fewer_trips(plan, SHORT_LOOP) ||
                                best_inside(planner, plan->loop) >= 0 || !plan->loop->parent);
  if (plan->levels)
    return plan->levels & LEVEL_GANG && plan->gang_dimension <= context.gangs_left;
  if (!plan->loop->directive || context.in_nest || levels_inside(planner, plan->loop) & LEVEL_GANG)
    return false;
  const Directive *routine = routine_around(plan->loop->token);
  return routine ? directive_find(routine, CLAUSE_GANG, ACCORD_ON_GPU) != NULL
                 : planner->region && !plan_is_orphan(planner, plan);
}

static bool has_carried_value(const Plan *plan) {
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind == RECURRENCE_CARRIED && recurrence.reader)
      return true;
  return false;
}

// Where no level is named, the program must allow for lanes, and so cannot rely on its scalars.
static bool needs_whole_gangs(const Planner *planner, const Plan *plan) {
  if (!planner->region || is_kernels(planner))
    return plan->levels && has_carried_value(plan);
  return gang_memory_may_change(planner, plan) ||
         (plan->levels == LEVEL_GANG && gang_scalars_may_tell(planner, plan));
}

static Scope scope_inside(const Planner *planner, const Plan *plan, Context context) {
  if (!planner->region)
    return context.scope;
  bool inner_takes_lanes = leaves_lanes_to_inner(planner, plan);
  if (plan->levels & LEVEL_VECTOR)
    return SCOPE_LANE;
  if (plan->levels & LEVEL_WORKER)
    return inner_takes_lanes && !(levels_inside(planner, plan->loop) & LEVEL_WORKER) ? SCOPE_WORKER
                                                                                     : SCOPE_LANE;
  if (!plan->on_gangs)
    return inner_takes_lanes || plan->levels ? context.scope : SCOPE_LANE;
  bool keeps_gang_whole =
      needs_whole_gangs(planner, plan) || plan->gang_dimension > 1 ||
      (!is_kernels(planner) && levels_inside(planner, plan_innermost(plan)) & LEVEL_GANG);
  if (keeps_gang_whole || !context.is_alone)
    return !keeps_gang_whole && planner->all_flat ? SCOPE_LANE : SCOPE_GANG;
  if (!inner_takes_lanes)
    return SCOPE_LANE;
  return suits_workers(planner, plan) ? SCOPE_WORKER : SCOPE_GANG;
}

static bool deserves_lanes(const Planner *planner, const Plan *plan, Context context) {
  if (context.scope == SCOPE_LANE || (is_kernels(planner) && !context.in_nest))
    return false;
  const Directive *routine = plan->loop->directive ? routine_around(plan->loop->token) : NULL;
  if (routine && directive_find(routine, CLAUSE_SEQ, ACCORD_ON_GPU))
    return false;
  return plan->levels || !has_fewer_trips(plan, plan->loop->directive ? 2 : SHORT_LOOP);
}

static void place(const Planner *planner, Loop *loop, Context context) {
  Plan *plan = plan_of(planner, loop);
  bool is_candidate = plan->proof.condition && !loop->position;
  plan->on_gangs = is_candidate && takes_gangs(planner, plan, context);
  if (plan->on_gangs || (is_candidate && deserves_lanes(planner, plan, context))) {
    collapse_further(planner, plan, context);
    plan->outside = context.scope;
    plan->inside = scope_inside(planner, plan, context);
    plan->is_shared = plan->on_gangs || plan->inside != plan->outside;
  }
  if (plan->is_shared) {
    context.scope = plan->inside;
    context.gangs_left = plan->on_gangs ? plan->gang_dimension - 1 : 0;
    context.in_nest = true;
  } else if (plan->is_asserted && loop->uncounted &&
             !directive_find(loop->directive, CLAUSE_SEQ, ACCORD_ON_GPU)) {
    context.gangs_left = 0;
  }
  FOR_EACH (child, plan->is_shared ? plan_innermost(plan)->children : loop->children)
    place(planner, child, context);
  if (!plan->is_shared)
    FOR_EACH (other, plan->nest)
      plan_of(planner, other)->collapsed_into = NULL;
}

static void collect_gang_plans(const Planner *planner, Loop **loops, Plan ***found) {
  FOR_EACH (loop, loops) {
    Plan *plan = plan_of(planner, loop);
    if (plan->proof.condition && takes_gangs(planner, plan, (Context){SCOPE_GANG, 3, false, true}))
      arrput(*found, plan);
    else
      collect_gang_plans(planner, loop->children, found);
  }
}

static void place_all(Planner *planner) {
  Plan **gang_plans = NULL;
  collect_gang_plans(planner, planner->forest->roots, &gang_plans);
  planner->all_flat = true;
  FOR_EACH (plan, gang_plans)
    planner->all_flat &= !leaves_lanes_to_inner(planner, plan) && !needs_whole_gangs(planner, plan);
  FOR_EACH (root, planner->forest->roots)
    place(planner, root,
          (Context){SCOPE_GANG, 3, false, is_kernels(planner) || arrlen(gang_plans) <= 1});
}

// Every gang would run such a loop in full.
static void check_uncounted(const Planner *planner, const Plan *plan) {
  const Loop *loop = plan->loop;
  if (!plan->is_asserted || !loop->uncounted || !plan->proof.obstacle)
    return;
  bool has_gangs = planner->region && !is_kernels(planner) &&
                   construct_has(planner->region->construct, CLAUSE_NUM_GANGS);
  FOR_EACH (other, planner->forest->loops)
    has_gangs |= plan_of(planner, other)->on_gangs && !is_kernels(planner);
  for (const Loop *outer = loop->parent; outer; outer = outer->parent)
    has_gangs &= !plan_of(planner, outer)->on_gangs;
  if (has_gangs || (!planner->region && plan->levels & LEVEL_GANG))
    diagnose_error(loop->location, "this loop cannot be shared among gangs: %s", loop->uncounted);
  else if (planner->region && !plan_is_orphan(planner, plan))
    diagnose_warning(loop->location, "this loop runs sequentially: %s", loop->uncounted);
  else
    return;
  diagnose_help("%s, or mark it `seq`", plan->proof.cure);
}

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
               .is_innermost = !plan_innermost(plan)->children};
  Value *arguments = NULL;
  arrput(arguments, plan->proof.condition);
  arrput(arguments, ir_int64(1));
  ir_at_end(plan->loop->preheader);
  FOR_EACH (loop, plan->nest) {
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
      ir_before(fold);
      ir_replace(fold, reduction_apply(LLVMGetOperand(fold, 1), LLVMGetOperand(fold, 2),
                                       LLVMGetOperand(fold, 3)));
    }
}

static Nest *commit(const Planner *planner) {
  Nest *nests = NULL;
  Plan **shared = NULL;
  Loop **loops = planner->forest->loops;
  FOR_EACH (loop, loops)
    if (plan_of(planner, loop)->is_shared) {
      arrput(shared, &planner->plans[loop_index]);
      arrput(nests, describe_nest(planner, arrlast(shared)));
    }
  for (ptrdiff_t i = arrlen(loops) - 1; i >= 0; i--)
    recurrences_refine_clauses(loops[i]);
  for (ptrdiff_t i = arrlen(loops) - 1; i >= 0; i--)
    if (planner->plans[i].is_shared || planner->plans[i].collapsed_into)
      loop_make_canonical(loops[i]);
  FOR_EACH (plan, shared) {
    FOR_EACH (loop, plan->nest)
      arrput(nests[plan_index].counters, loop->counter);
    recurrences_fold(plan->nest, ir_int32(plan_index));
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

static Nest *schedule(const Region *region, Value function, const char *name,
                      PlanObserver *observe) {
  drop_unused_storage(function);
  if (region)
    gang_results_settle(region);
  bool has_new_loops = array_reductions_expand(function);
  if (assignments_expand(region, function) || has_new_loops)
    simplify_to_values(function);
  loops_hoist(region, function);
  bypass_temporaries(region, function);
  Planner planner = {forest_build(region, function), region, name};
  plans_examine(&planner);
  if (region)
    extents_infer(planner.forest);
  place_all(&planner);
  FOR_EACH (loop, planner.forest->loops) {
    check_uncounted(&planner, plan_of(&planner, loop));
    if (region)
      plan_report(&planner, &planner.plans[loop_index]);
  }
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
  return schedule(region, region->function, region->function_name, observe);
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
  simplify_inline(function, function_name(function));
  simplify_to_values(function);
  return schedule(NULL, function, function_name(function), observe);
}
