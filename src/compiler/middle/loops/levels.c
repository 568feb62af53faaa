// Chooses the gangs, workers and lanes that each parallel loop is shared among.
//
// Only a loop whose plan has a condition is shared, so no choice here can make iterations race. The
// loops are placed from the outside in, and each takes only levels that those around it have left.
// A level that a directive names is used if it is free, by the loop or by a nest that it joins.
// Otherwise the outermost parallel loop takes the gangs, and the lanes go to the loop that steps
// through memory best (contiguity.c), since neighbouring lanes should touch neighbouring elements,
// unless it is short (estimates.c). Where that depends on trip counts that only a launch knows, the
// choice is left to it: the gang loop takes the workers too, whose width the launch sets, or the
// kernel gets a flat version (kernels/flat.c). Those choices affect only speed.
//
// Two things do affect results, since a parallel construct lets the program see its gangs. A gang
// loop is given lanes that it did not ask for only if nothing that the gang keeps for itself could
// show it (gang_state.c). And gang loops of the same length must give the same iterations to the
// same gangs, as nothing waits between them. So where a construct has several, none is collapsed
// further, and they take the lanes unasked either all or none.
#include "middle/loops/levels.h"

#include "abi/abi.h"
#include "abi/machine.h"
#include "middle/hooks.h"
#include "middle/loops/contiguity.h"
#include "middle/loops/estimates.h"
#include "middle/loops/gang_state.h"
#include "middle/loops/rows.h"
#include "middle/routines.h"

#include <assert.h>
#include <sys/param.h>

enum {
  // With fewer iterations, a loop that has no directive is not worth a launch or lanes of its own.
  SHORT_LOOP = 16,
  // The same for lanes, if it has a directive that names no level.
  SHORT_MARKED_LOOP = 2,
  // A shorter inner loop would leave much of a gang idle.
  LONG_ROW = 4 * ACCORD_WARP,
  // With fewer, a loop fills no more than one gang.
  GANG_SIZED_LOOP = ACCORD_MOST_LANES,
  // In instructions. A larger nest is not compiled twice.
  LARGEST_WITH_VERSIONS = 2000,
};

enum { GANG_DIMENSIONS = 3, NO_CANDIDATE = -1 };

// What the loops around have left.
typedef struct Context {
  Scope scope;
  unsigned gangs_left; // the highest gang dimension that is still free
  bool in_nest;
  bool is_alone; // no other loop shares its iterations out among the same gangs
} Context;

static bool has_fewer_trips(const Planner *planner, const Plan *plan, int64_t limit) {
  return plan_most_trips(planner, plan) < limit;
}

bool levels_are_sized(const Planner *planner) {
  const Construct *construct = planner->region->construct;
  return construct_has(construct, CLAUSE_VECTOR_LENGTH) ||
         construct_has(construct, CLAUSE_NUM_WORKERS);
}

// The levels that directives name on the loops inside, and on the routines that are called there.
static unsigned levels_inside(const Planner *planner, const Loop *loop) {
  unsigned levels = plan_of(planner, loop)->call_levels;
  FOR_EACH (child, loop->children) {
    const Plan *plan = plan_of(planner, child);
    if (plan->proof.condition)
      levels |= plan->levels;
    levels |= levels_inside(planner, child);
  }
  return levels;
}

static int contiguity(const Planner *planner, const Plan *plan) {
  int best = 0;
  FOR_EACH (loop, plan->nest) {
    int own = loop_contiguity(planner->forest, loop);
    best = MAX(best, own);
  }
  return best;
}

// How well a loop would use the lanes. Between equals, an inner one wins only if it has a
// directive.
static int score(const Planner *planner, const Plan *plan, bool wins_ties) {
  return 2 * contiguity(planner, plan) + wins_ties;
}

// The best score among the loops inside that could take the lanes, or NO_CANDIDATE.
static int best_inside(const Planner *planner, const Loop *loop) {
  int best = NO_CANDIDATE;
  FOR_EACH (child, loop->children) {
    const Plan *plan = plan_of(planner, child);
    int deeper = best_inside(planner, child);
    best = MAX(best, deeper);
    if (plan->proof.condition && !has_fewer_trips(planner, plan, SHORT_LOOP)) {
      int own = score(planner, plan, child->directive);
      best = MAX(best, own);
    }
  }
  return best;
}

static bool leaves_lanes_to_inner(const Planner *planner, const Plan *plan) {
  const Loop *innermost = plan_innermost(plan);
  if (levels_inside(planner, innermost) & LEVEL_LANES)
    return true;
  if (plan->levels & LEVEL_VECTOR)
    return false;
  int best = best_inside(planner, innermost);
  return best != NO_CANDIDATE && (plan->levels || best > score(planner, plan, false) ||
                                  has_fewer_trips(planner, plan, ACCORD_WARP));
}

// ---- Collapsing ----

// Levels that directives name are kept apart if the program has tuned them, or could tell. It may
// also count on a loop inside a vector loop to run in order, whatever that loop's directive claims.
static bool may_merge_levels(const Planner *planner, const Plan *plan, const Plan *inner) {
  if (!plan->levels && !inner->levels)
    return true;
  if (!unit_hooks->may_tune || !planner->region || levels_are_sized(planner) ||
      inner->levels & LEVEL_GANG || (plan->levels & LEVEL_VECTOR && inner->is_asserted))
    return false;
  return !gang_scalars_may_change(planner, plan) && (!plan->on_gangs || plan->leeway.hides_gangs);
}

static bool wants_to_absorb(const Planner *planner, const Plan *plan, const Plan *inner) {
  if (!inner->proof.condition)
    return false;
  if (contiguity(planner, inner) > contiguity(planner, plan) ||
      has_fewer_trips(planner, plan, GANG_SIZED_LOOP))
    return true;
  // One lane adds up a few terms faster than several find their indices.
  if (inner->recurrences && has_fewer_trips(planner, inner, SHORT_LOOP))
    return false;
  return planner_is_kernels(planner) || inner->loop->directive;
}

static void collapse_further(const Planner *planner, Plan *plan, Context context) {
  if (!planner->has_lanes || (plan->on_gangs && !context.is_alone))
    return;
  if ((context.in_nest || !planner_is_kernels(planner)) && gang_memory_may_change(planner, plan))
    return;
  while (plan_innermost(plan)->children) {
    const Plan *inner = plan_of(planner, plan_innermost(plan)->children[0]);
    bool may_absorb = planner_is_kernels(planner) || may_merge_levels(planner, plan, inner);
    if (!may_absorb || !wants_to_absorb(planner, plan, inner) || !plan_absorb_inner(planner, plan))
      return;
    plan->levels |= inner->levels;
  }
}

// ---- Gangs ----

// Whether the loop is too short for the gangs, and only steps through several long nests. The host
// can then run it, and each of those has all gangs.
static bool is_best_left_to_host(const Planner *planner, const Plan *plan) {
  const Loop *outer = plan->loop;
  if (!unit_hooks->may_tune || arrlen(plan->nest) > 1 || arrlen(outer->children) < 2 ||
      !has_fewer_trips(planner, plan, SHORT_LOOP))
    return false;
  FOR_EACH (child, outer->children) {
    const Plan *inner = plan_of(planner, child);
    if (!inner->proof.condition || inner->recurrences ||
        (!child->children && has_fewer_trips(planner, inner, ROWS_FOR_ALL_LANES)))
      return false;
  }
  return !plan->recurrences && !loop_own_effects(outer) && !rows_have_private_memory(plan);
}

// A short loop within another is left to run in order, unless it holds a longer one.
static bool is_worth_a_launch(const Planner *planner, const Plan *plan) {
  return plan->loop->directive || !has_fewer_trips(planner, plan, SHORT_LOOP) ||
         best_inside(planner, plan->loop) != NO_CANDIDATE || !plan->loop->parent;
}

// Whether the routine that the loop's directive stands in, if any, has this clause.
static bool routine_says(const Loop *loop, ClauseKind kind) {
  if (!loop->directive)
    return false;
  const Directive *routine = routine_around(loop->token);
  return routine && directive_find(routine, kind, ACCORD_ON_GPU);
}

static bool takes_gangs(const Planner *planner, const Plan *plan, Context context) {
  if (!context.gangs_left || context.scope != SCOPE_GANG)
    return false;
  if (planner_is_kernels(planner))
    return !context.in_nest && is_worth_a_launch(planner, plan) &&
           !is_best_left_to_host(planner, plan);
  if (plan->levels)
    return plan->levels & LEVEL_GANG && plan->gang_dimension <= context.gangs_left;
  if (!plan->loop->directive || context.in_nest || levels_inside(planner, plan->loop) & LEVEL_GANG)
    return false;
  if (routine_around(plan->loop->token))
    return routine_says(plan->loop, CLAUSE_GANG);
  return !plan_is_orphan(planner, plan);
}

// ---- Lanes ----

static bool has_carried_value(const Plan *plan) {
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind == RECURRENCE_CARRIED && recurrence.reader)
      return true;
  return false;
}

// Where no level is named, the program must allow for lanes, and so cannot rely on its scalars.
static bool needs_whole_gangs(const Planner *planner, const Plan *plan) {
  if (!planner->region || planner_is_kernels(planner))
    return plan->levels && has_carried_value(plan);
  return gang_memory_may_change(planner, plan) ||
         (plan->levels == LEVEL_GANG && gang_scalars_may_tell(planner, plan));
}

// Whether the loop steps through memory at least as well as the long loops inside, but may be too
// short for all the lanes. A nest of several loops seldom is, unless that is known.
static bool may_lack_iterations(const Planner *planner, const Plan *plan) {
  const Loop *row = plan_innermost(plan);
  int64_t trips;
  if (arrlen(plan->nest) > 1 && !has_fewer_trips(planner, plan, GANG_SIZED_LOOP))
    return false;
  if (ir_constant_of(plan->loop->trips, &trips) && trips >= ROWS_FOR_ALL_LANES)
    return false;
  // All lanes of a row would repeat a sequential loop.
  FOR_EACH (child, row->children)
    if (!plan_of(planner, child)->proof.condition)
      return false;
  return true;
}

static bool is_crosswise(const Planner *planner, const Plan *plan) {
  int best = best_inside(planner, plan_innermost(plan));
  return best != NO_CANDIDATE && best <= score(planner, plan, false);
}

static bool may_have_versions(const Plan *plan) {
  return plan->leeway.hides_gangs && !plan->leeway.is_uneven &&
         arrlen(ir_instructions_of(plan->loop->blocks)) <= LARGEST_WITH_VERSIONS;
}

// Whether all parallel loops inside are known to be long enough for a whole gang.
static bool has_long_rows(const Planner *planner, const Loop *loop) {
  int64_t trips;
  FOR_EACH (child, loop->children) {
    bool is_long = child->trips && ir_constant_of(child->trips, &trips) && trips >= LONG_ROW;
    if (plan_of(planner, child)->proof.condition ? !is_long : !has_long_rows(planner, child))
      return false;
  }
  return true;
}

// Only the launch knows how long a routine's loops are, unless a clause says how many lanes suit.
static bool calls_suit_workers(const Planner *planner, const Plan *plan) {
  return !levels_are_sized(planner) && !rows_have_private_memory(plan) &&
         !(levels_inside(planner, plan_innermost(plan)) & LEVEL_WORKER) &&
         gang_scalars_suit_workers(planner, plan);
}

// For the only gang loop, which could take the lanes. As workers, its rows may be of any width. But
// their private memory would lie in scratch, so with that a short row needs the flat version.
static Scope scope_of_rows(const Planner *planner, Plan *plan, bool inner_takes_lanes) {
  const Loop *row = plan_innermost(plan);
  if (plan->call_levels == LEVEL_VECTOR && calls_suit_workers(planner, plan))
    return SCOPE_WORKER;
  if (plan->call_levels || gang_scalars_may_change(planner, plan) ||
      levels_inside(planner, row) & LEVEL_WORKER)
    return inner_takes_lanes ? SCOPE_GANG : SCOPE_LANE;
  bool has_memory = rows_have_private_memory(plan);
  if (!has_memory && is_crosswise(planner, plan) && may_lack_iterations(planner, plan) &&
      may_have_versions(plan)) {
    plan->leeway.is_crosswise = true;
    plan->leeway.may_flatten = !has_fewer_trips(planner, plan, GANG_SIZED_LOOP);
    return SCOPE_WORKER;
  }
  if (!inner_takes_lanes)
    return SCOPE_LANE;
  if (has_long_rows(planner, row))
    return SCOPE_GANG;
  plan->leeway.may_flatten = has_memory && may_have_versions(plan);
  return has_memory ? SCOPE_GANG : SCOPE_WORKER;
}

// For a loop that takes the gangs, and names neither workers nor lanes.
static Scope scope_in_gang_loop(const Planner *planner, Plan *plan, Context context,
                                bool inner_takes_lanes) {
  if (needs_whole_gangs(planner, plan) || plan->gang_dimension > 1 ||
      (inner_takes_lanes && gang_turns_are_known(planner, plan)) ||
      (!planner_is_kernels(planner) && levels_inside(planner, plan_innermost(plan)) & LEVEL_GANG))
    return SCOPE_GANG;
  if (!context.is_alone)
    return planner->all_flat ? SCOPE_LANE : SCOPE_GANG;
  return scope_of_rows(planner, plan, inner_takes_lanes);
}

// What runs one iteration of the loop.
static Scope scope_inside(const Planner *planner, Plan *plan, Context context) {
  if (!planner->has_lanes)
    return context.scope;
  bool inner_takes_lanes = leaves_lanes_to_inner(planner, plan);
  if (plan->levels & LEVEL_VECTOR)
    return SCOPE_LANE;
  if (plan->levels & LEVEL_WORKER) {
    bool stops_at_workers =
        inner_takes_lanes && !(levels_inside(planner, plan->loop) & LEVEL_WORKER);
    return stops_at_workers ? SCOPE_WORKER : SCOPE_LANE;
  }
  if (plan->on_gangs)
    return scope_in_gang_loop(planner, plan, context, inner_takes_lanes);
  if (inner_takes_lanes || plan->levels)
    return context.scope;
  return SCOPE_LANE;
}

static bool deserves_lanes(const Planner *planner, const Plan *plan, Context context) {
  if (context.scope == SCOPE_LANE || (planner_is_kernels(planner) && !context.in_nest))
    return false;
  if (routine_says(plan->loop, CLAUSE_SEQ))
    return false;
  return plan->levels ||
         !has_fewer_trips(planner, plan, plan->loop->directive ? SHORT_MARKED_LOOP : SHORT_LOOP);
}

static void choose_for(const Planner *planner, Plan *plan, Context context) {
  if (!plan->proof.condition || plan->loop->position)
    return;
  plan->on_gangs = takes_gangs(planner, plan, context);
  if (!plan->on_gangs && !deserves_lanes(planner, plan, context))
    return;
  plan->leeway.hides_gangs =
      plan->on_gangs && unit_hooks->may_tune && gang_count_is_hidden(planner, plan);
  collapse_further(planner, plan, context);
  plan->leeway.is_uneven = plan->on_gangs && rows_are_uneven(planner, plan);
  plan->outside = context.scope;
  plan->inside = scope_inside(planner, plan, context);
  assert(plan->inside >= plan->outside);
  plan->is_shared = plan->on_gangs || plan->inside != plan->outside;
}

// ---- The order ----

static Context context_inside(const Plan *plan, Context context) {
  if (plan->is_shared) {
    context.scope = plan->inside;
    context.gangs_left = plan->on_gangs ? plan->gang_dimension - 1 : 0;
    context.in_nest = true;
  } else if (plan->is_asserted && plan->loop->uncounted &&
             loop_has_parallel_directive(plan->loop)) {
    // The gangs were meant for this loop, so none inside it takes them.
    context.gangs_left = 0;
  }
  return context;
}

// A nest that is not shared lets go of its inner loops, which may then form a nest of their own.
static void settle_nest(const Planner *planner, Plan *plan) {
  for (ptrdiff_t i = 1; i < arrlen(plan->nest); i++)
    plan_of(planner, plan->nest[i])->collapsed_into = plan->is_shared ? plan : NULL;
}

static void place(const Planner *planner, Loop *loop, Context context) {
  Plan *plan = plan_of(planner, loop);
  choose_for(planner, plan, context);
  settle_nest(planner, plan);
  const Loop *last = plan->is_shared ? plan_innermost(plan) : loop;
  FOR_EACH (child, last->children)
    place(planner, child, context_inside(plan, context));
  if (plan->on_gangs)
    plan->may_slice = rows_build_may_slice(planner, plan);
}

static Context outermost_context(bool is_alone) {
  return (Context){.scope = SCOPE_GANG, .gangs_left = GANG_DIMENSIONS, .is_alone = is_alone};
}

static void collect_gang_plans(const Planner *planner, Loop **loops, Plan ***found) {
  FOR_EACH (loop, loops) {
    Plan *plan = plan_of(planner, loop);
    if (plan->proof.condition && takes_gangs(planner, plan, outermost_context(true)))
      arrput(*found, plan);
    else
      collect_gang_plans(planner, loop->children, found);
  }
}

void levels_choose(Planner *planner) {
  Plan **gang_plans = NULL;
  FOR_EACH (loop, planner->forest->loops)
    plan_of(planner, loop)->most_trips = estimate_trips(planner->forest, loop);
  collect_gang_plans(planner, planner->forest->roots, &gang_plans);
  // A routine's gang loops and its caller's cannot see each other.
  bool sees_all = planner->region && !(planner->call_levels & LEVEL_GANG);
  planner->all_flat = sees_all;
  FOR_EACH (plan, gang_plans)
    planner->all_flat &= !leaves_lanes_to_inner(planner, plan) && !needs_whole_gangs(planner, plan);
  bool is_alone = planner_is_kernels(planner) || (sees_all && arrlen(gang_plans) <= 1);
  FOR_EACH (root, planner->forest->roots)
    place(planner, root, outermost_context(is_alone));
}

// Every gang would run such a loop in full.
void levels_check_uncounted(const Planner *planner, const Plan *plan) {
  const Loop *loop = plan->loop;
  if (!plan->is_asserted || !loop->uncounted || !plan->proof.obstacle)
    return;
  bool has_gangs = planner->region && !planner_is_kernels(planner) &&
                   construct_has(planner->region->construct, CLAUSE_NUM_GANGS);
  FOR_EACH (other, planner->forest->loops)
    has_gangs |= plan_of(planner, other)->on_gangs && !planner_is_kernels(planner);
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
