// Says in -Minfo what became of each loop.
#include "middle/loops/plan_report.h"

#include "middle/info.h"
#include "middle/intrinsics.h"
#include "middle/loops/levels.h"

// Some atomic updates are a loop that the user never wrote.
static bool is_retry_loop(const Loop *loop) {
  if (loop->directive)
    return false;
  FOR_EACH_OF (instruction, ir_instructions(loop->header))
    if (ir_is(instruction, LLVMAtomicCmpXchg))
      return true;
  return false;
}

// As in `pack`, which is shared out by pieces that each keep a count.
static bool is_piece_of_statement(const Planner *planner, const Plan *plan) {
  const Loop *outer = plan->loop->parent;
  if (!unit_is_fortran() || !outer || outer->location.line != plan->loop->location.line ||
      !plan_of(planner, outer)->is_shared)
    return false;
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind == RECURRENCE_CARRIED && !recurrence_has_name(&recurrence))
      return true;
  return false;
}

static const char *describe_proof(const Proof *proof) {
  if (proof->obstacle)
    return arena_format("Loop is sequential: %s; %s", proof->obstacle, proof->cure);
  if (proof->condition == ir_bool(true))
    return "Loop is parallelizable";
  if (proof->rests_on_mappings)
    return "Loop is parallelizable if its arrays have separate device copies, which is tested at "
           "launch";
  if (proof->rests_on_aliasing)
    return "Loop is parallelizable if its arrays are apart, which is tested at launch";
  return "Loop is parallelizable if its bounds fit its strides, which is tested at launch";
}

static const char *describe_gangs(const Plan *plan) {
  if (!plan->on_gangs)
    return "";
  if (plan->gang_dimension > 1)
    return arena_format(" gang(dim:%u)", plan->gang_dimension);
  return " gang";
}

static const char *describe_lanes(const Plan *plan) {
  if (plan->inside == plan->outside)
    return "";
  return plan->inside == SCOPE_WORKER ? " worker" : " vector";
}

static const char *describe_levels(const Plan *plan) {
  if (!plan->is_shared)
    return " seq";
  const char *levels = arena_format("%s%s", describe_gangs(plan), describe_lanes(plan));
  if (arrlen(plan->nest) == 1)
    return levels;
  return arena_format("%s collapse(%td)", levels, arrlen(plan->nest));
}

static void report_reductions(const Planner *planner, const Plan *plan) {
  // Those across the gangs of a parallel construct were reported when they were found.
  if (!plan->is_shared || (plan->on_gangs && !planner_is_kernels(planner)))
    return;
  FOR_EACH (recurrence, plan->recurrences)
    if (recurrence.kind == RECURRENCE_PLACE)
      info_add(planner->function_name, plan->loop->location,
               "Generating implicit reduction of a %s and its place",
               reduction_operator(recurrence.code) == REDUCTION_MAX ? "maximum" : "minimum");
    else if (recurrence.kind == RECURRENCE_REDUCTION && !recurrence_has_name(&recurrence))
      info_add(planner->function_name, plan->loop->location,
               "Generating implicit reduction of an intermediate value");
    else if (recurrence.kind == RECURRENCE_REDUCTION)
      info_add(planner->function_name, plan->loop->location, "Generating implicit reduction(%s:%s)",
               reduction_spelling(reduction_operator(recurrence.code)),
               recurrence_name(&recurrence));
}

static void report_leeway(const Planner *planner, const Plan *plan) {
  const char *name = planner->function_name;
  const Construct *construct = planner->region->construct;
  Location where = plan->loop->location;
  bool has_gangs = construct_has(construct, CLAUSE_NUM_GANGS);
  if (plan->leeway.may_flatten && plan->leeway.is_crosswise)
    info_add(name, where, "Generating a gang vector version too, for many iterations");
  else if (plan->leeway.may_flatten)
    info_add(name, where, "Generating a gang vector version too, for short inner loops");
  if (plan->may_slice && plan->may_slice != ir_bool(false))
    info_add(name, where, "Several gangs share each iteration if there are few");
  if (plan->on_gangs && planner_is_kernels(planner) && (has_gangs || levels_are_sized(planner)))
    info_add(name, where, "The sizes are hints: a GPU's launch goes by the trip counts");
  else if (has_gangs && plan->leeway.hides_gangs)
    info_add(name, where, "num_gangs is a hint, as nothing here can tell the gangs apart");
}

void plan_report(const Planner *planner, const Plan *plan) {
  const Loop *loop = plan->loop;
  const char *name = planner->function_name;
  Location where = loop->location;
  unsigned outer_line = plan->collapsed_into ? plan->collapsed_into->loop->location.line : 0;
  // The loops of an array assignment share one line, and one report.
  if (!unit_options->info || is_retry_loop(loop) || outer_line == where.line ||
      is_piece_of_statement(planner, plan))
    return;
  if (plan->proof.obstacle || (plan->proof.condition && !plan->is_asserted))
    info_add(name, where, "%s", describe_proof(&plan->proof));
  if (plan->collapsed_into)
    info_add(name, where, "  /* collapsed with the loop at line %u */", outer_line);
  else
    info_add(name, where, "%s loop%s", unit_is_fortran() ? "!$acc" : "#pragma acc",
             describe_levels(plan));
  report_reductions(planner, plan);
  if (planner->region)
    report_leeway(planner, plan);
}
