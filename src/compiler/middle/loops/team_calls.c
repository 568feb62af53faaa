// A call of a routine above `seq` that is not inlined counts as a loop of that routine's level.
//
// The level only decides what the loops around leave free, and so is no matter of safety. A team of
// any size can run a routine of any level; see back/teams/convention.h. A call that gets no mark
// runs on one lane.
#include "middle/loops/team_calls.h"

#include "abi/reduce.h"
#include "middle/call_tree.h"
#include "middle/hooks.h"
#include "middle/info.h"

#include <sys/param.h>

#define TAG_TEAM "accord.team" // holds the scope
#define TAG_WANTS_GANGS "accord.wants_gangs"

static bool can_be_broadcast(Type type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return can_be_broadcast(LLVMGetElementType(type));
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return type == ir_void || ir_size_of(type) <= ACCORD_PART_BYTES;
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
    if (!can_be_broadcast(LLVMStructGetTypeAtIndex(type, i)))
      return false;
  return true;
}

bool team_can_call(Type function) {
  return !LLVMIsFunctionVarArg(function) && can_be_broadcast(LLVMGetReturnType(function));
}

RoutineLevel team_call_level(Value call) {
  if (!ir_callee(call))
    return ROUTINE_SEQ;
  Value routine = routine_bound(ir_callee(call));
  RoutineLevel level = call_tree_level(routine);
  Type type = LLVMGlobalGetValueType(routine);
  if (level == ROUTINE_SEQ || type != LLVMGetCalledFunctionType(call) || !team_can_call(type))
    return ROUTINE_SEQ;
  return level;
}

static Value *calls_above_seq(const Planner *planner) {
  Value *calls = NULL;
  FOR_EACH_OF (call, ir_all_instructions(planner->forest->function))
    if (team_call_level(call) != ROUTINE_SEQ)
      arrput(calls, call);
  return calls;
}

// The checker follows one lane through each iteration, and so needs no teams.
static bool has_teams(const Planner *planner) {
  return unit_hooks->may_tune && planner->has_lanes && !planner_is_serial(planner);
}

// A gang routine shares out its gang loops even where one lane calls it.
static unsigned levels_taken(const Planner *planner, RoutineLevel level) {
  unsigned levels = level == ROUTINE_GANG ? LEVEL_GANG : 0;
  if (!has_teams(planner))
    return levels;
  return levels | (level == ROUTINE_VECTOR ? LEVEL_VECTOR : LEVEL_LANES);
}

void team_calls_survey(Planner *planner) {
  FOR_EACH_OF (call, calls_above_seq(planner)) {
    unsigned levels = levels_taken(planner, team_call_level(call));
    planner->call_levels |= levels;
    FOR_EACH (loop, planner->forest->loops)
      if (loop_has(loop, call))
        plan_of(planner, loop)->call_levels |= levels;
  }
}

static Scope scope_around(const Planner *planner, Value call) {
  Scope scope = SCOPE_GANG;
  FOR_EACH (loop, planner->forest->loops) {
    const Plan *plan = plan_of(planner, loop);
    if (plan->is_shared && loop_has(loop, call))
      scope = MAX(scope, plan->inside);
  }
  return scope;
}

void team_calls_mark(const Planner *planner) {
  static const char *const callers[] = {[SCOPE_GANG] = "all lanes of a gang",
                                        [SCOPE_WORKER] = "all lanes of a worker",
                                        [SCOPE_LANE] = "each lane alone"};
  if (!has_teams(planner))
    return;
  FOR_EACH_OF (call, calls_above_seq(planner)) {
    Scope scope = scope_around(planner, call);
    info_add(planner->function_name, location_of(call), "Routine %s is called by %s",
             function_name(ir_callee(call)), callers[scope]);
    if (scope == SCOPE_LANE)
      continue;
    ir_tag(call, TAG_TEAM, LLVMValueAsMetadata(ir_int32(scope)));
    // In kernels, more gangs would repeat the stores that share a launch with the call.
    if (team_call_level(call) == ROUTINE_GANG && !planner_is_kernels(planner))
      ir_tag(call, TAG_WANTS_GANGS, NULL);
  }
}

bool team_call_is_marked(Value instruction) {
  return ir_has_tag(instruction, TAG_TEAM);
}

Value *team_calls_in(Value function) {
  Value *calls = NULL;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (team_call_is_marked(call))
      arrput(calls, call);
  return calls;
}

Scope team_call_scope(Value call) {
  return (Scope)ir_constant_operand(ir_get_tag(call, TAG_TEAM), 0);
}

bool team_call_wants_gangs(Value call) {
  return ir_has_tag(call, TAG_WANTS_GANGS);
}
