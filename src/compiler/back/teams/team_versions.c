// Schedules and lowers a copy of a routine as if it were the body of a gang loop.
//
// Each routine is compiled once in this way, with little inlined into it, so the work grows with
// the program and not with the depth of its calls.
#include "back/teams/team_versions.h"

#include "back/entry.h"
#include "back/gpu/stack.h"
#include "back/gpu/tuning.h"
#include "back/lowering/lanes.h"
#include "back/lowering/redundancy.h"
#include "back/lowering/scopes.h"
#include "back/lowering/widening.h"
#include "back/teams/convention.h"
#include "back/teams/streams.h"
#include "back/teams/teams.h"
#include "middle/call_tree.h"
#include "middle/hooks.h"
#include "middle/kernels/storage.h"
#include "middle/loops/team_calls.h"
#include "middle/simplify.h"

// Each lane has its own copy of what is passed by value. A variable may become one for the team.
static Value receive_parameter(Value version, unsigned number) {
  Value parameter = LLVMGetParam(version, number);
  LLVMAttributeRef by_value =
      LLVMGetEnumAttributeAtIndex(version, number + 1, ir_attribute_kind("byval"));
  if (!by_value)
    return parameter;
  Type type = LLVMGetTypeAttributeValue(by_value);
  LLVMAttributeRef stated =
      LLVMGetEnumAttributeAtIndex(version, number + 1, ir_attribute_kind("align"));
  ir_at_entry(version);
  Value variable = ir_alloca(type);
  if (stated && LLVMGetEnumAttributeValue(stated) > LLVMGetAlignment(variable))
    LLVMSetAlignment(variable, LLVMGetEnumAttributeValue(stated));
  ir_copy(variable, parameter, ir_int64(ir_size_of(type)));
  return variable;
}

static void copy_body(Value version, Value routine) {
  Value copy = ir_clone_function(routine);
  if (ir_has_attribute(routine, LLVMAttributeFunctionIndex, "noinline"))
    ir_add_attribute(version, LLVMAttributeFunctionIndex, "noinline");
  ir_move_body(version, copy);
  for (unsigned i = 0; i < LLVMCountParams(copy); i++) {
    LLVMReplaceAllUsesWith(LLVMGetParam(copy, i), receive_parameter(version, i));
    if (ir_has_attribute(copy, i + 1, "noalias"))
      ir_add_attribute(version, i + 1, "noalias");
  }
  LLVMDeleteFunction(copy);
}

static void schedule_and_lower(Value version, const char *name) {
  simplify_inline_sparingly(version, name);
  simplify_to_values(version);
  Lowering lowering = {.function = version, .nests = schedule_for_team(version, name)};
  storage_resolve(version);
  stack_gather_frame(version);
  widening_apply(version, unit_is_fortran());
  lower_for_team(&lowering);
  tuning_unroll_private_loops(version);
  streams_unroll(version);
}

// The leader calls the version for one lane, which suits any routine. Few such versions are ever
// called, so they are kept small.
static void build_for_leader(Value version, Value routine) {
  routine_build_forwarding(version, routine);
  Lowering lowering = {.function = version, .has_lanes = true};
  team_identify_lane(&lowering);
  scopes_find(&lowering);
  redundancy_guard(&lowering);
  FOR_EACH_OF (call, ir_all_instructions(version))
    if (ir_callee(call))
      ir_add_attribute(call, LLVMAttributeFunctionIndex, "noinline");
}

static void build_version(Value version, Value routine) {
  Value target = routine_bound(routine);
  entry_copy_attributes(version, target);
  if (!unit_hooks->may_tune || LLVMIsDeclaration(target) ||
      call_tree_level(target) == ROUTINE_SEQ) {
    build_for_leader(version, routine);
  } else {
    copy_body(version, target);
    schedule_and_lower(version, function_name(target));
  }
  ir_make_internal(version);
}

void team_versions_build(void) {
  FOR_EACH_OF (routine, routines_exported())
    if (team_can_call(LLVMGlobalGetValueType(routine)))
      team_version_of(routine);
  FOR_EACH (version, team_versions())
    if (!LLVMIsDeclaration(team_routine_of(version)))
      build_version(version, team_routine_of(version));
}

void team_versions_drop(void) {
  FOR_EACH (version, team_versions())
    shim_delete_body(version);
  FOR_EACH (version, team_versions())
    LLVMDeleteFunction(version);
}
