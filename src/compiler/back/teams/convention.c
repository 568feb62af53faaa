// Declares team versions, and builds the calls of them.
#include "back/teams/convention.h"

#include "middle/routines.h"

#include <assert.h>

#define TEAM_SUFFIX ".accord.team"
#define ROUTINE_ATTRIBUTE "accord-team-of"

enum {
  TEAM_LANE,
  TEAM_LANES,
  TEAM_EXCHANGE,
  TEAM_ROOM, // a start and a size for each part
  TEAM_PARAMETERS = TEAM_ROOM + 2 * ROOM_PARTS
};

static Value *versions; // list: the unit's

// Those that say how a value is passed. Others may hold only for a lane that is alone.
static LLVMAttributeRef *passing_attributes(Value function, unsigned index) {
  static const char *const names[] = {"byval", "sret", "align", "signext", "zeroext", "inreg"};
  LLVMAttributeRef *found = NULL;
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (ir_has_attribute(function, index, names[i]))
      arrput(found, LLVMGetEnumAttributeAtIndex(function, index, ir_attribute_kind(names[i])));
  return found;
}

static Value build_call(Value function, Value *arguments) {
  Value call = ir_call_function(function, arguments, arrlen(arguments));
  for (unsigned index = 0; index <= LLVMCountParams(function); index++)
    FOR_EACH_OF (attribute, passing_attributes(function, index))
      LLVMAddCallSiteAttribute(call, index, attribute);
  return call;
}

static Type version_type(Value routine) {
  Type *types = NULL;
  for (unsigned i = 0; i < LLVMCountParams(routine); i++)
    arrput(types, LLVMTypeOf(LLVMGetParam(routine, i)));
  arrput(types, ir_i32);
  arrput(types, ir_i32);
  arrput(types, ir_pointer);
  for (int part = 0; part < ROOM_PARTS; part++) {
    arrput(types, ir_pointer);
    arrput(types, ir_i64);
  }
  assert(arrlenu(types) == LLVMCountParams(routine) + TEAM_PARAMETERS);
  Type result = LLVMGetReturnType(LLVMGlobalGetValueType(routine));
  return LLVMFunctionType(result, types, arrlen(types), false);
}

Value team_version_of(Value routine) {
  const char *symbol = arena_format("%s" TEAM_SUFFIX, ir_name(routine));
  Value version = LLVMGetNamedFunction(ir_module, symbol);
  if (version)
    return version;
  version = LLVMAddFunction(ir_module, symbol, version_type(routine));
  ir_set_text_attribute(version, ROUTINE_ATTRIBUTE, ir_name(routine));
  ir_add_attribute(version, LLVMAttributeFunctionIndex, "convergent");
  ir_add_attribute(version, LLVMAttributeFunctionIndex, "nounwind");
  for (unsigned index = 0; index <= LLVMCountParams(routine); index++)
    FOR_EACH_OF (attribute, passing_attributes(routine, index))
      LLVMAddAttributeAtIndex(version, index, attribute);
  arrput(versions, version);
  return version;
}

bool team_is_version(Value function) {
  return function && ir_text_attribute(function, ROUTINE_ATTRIBUTE);
}

Value team_routine_of(Value version) {
  assert(team_is_version(version));
  return LLVMGetNamedFunction(ir_module, ir_text_attribute(version, ROUTINE_ATTRIBUTE));
}

Value *team_versions(void) {
  return versions;
}

Team team_of_version(Value version) {
  unsigned first = LLVMCountParams(version) - TEAM_PARAMETERS;
  Team team = {.lane = LLVMGetParam(version, first + TEAM_LANE),
               .lanes = LLVMGetParam(version, first + TEAM_LANES),
               .exchange = LLVMGetParam(version, first + TEAM_EXCHANGE)};
  for (int part = 0; part < ROOM_PARTS; part++) {
    team.room.start[part] = LLVMGetParam(version, first + TEAM_ROOM + 2 * part);
    team.room.bytes[part] = LLVMGetParam(version, first + TEAM_ROOM + 2 * part + 1);
  }
  return team;
}

Value team_redirect(Value call) {
  Value version = team_version_of(routine_bound(ir_callee(call))), *arguments = ir_operands(call);
  arrsetlen(arguments, LLVMGetNumArgOperands(call));
  while (arrlenu(arguments) < LLVMCountParams(version)) {
    Value unset = LLVMGetPoison(LLVMTypeOf(LLVMGetParam(version, arrlen(arguments))));
    arrput(arguments, unset);
  }
  ir_before(call);
  Value together = build_call(version, arguments);
  ir_replace(call, together);
  return together;
}

void team_pass(Value call, Team team) {
  assert(team_is_version(ir_callee(call)));
  unsigned first = LLVMGetNumArgOperands(call) - TEAM_PARAMETERS;
  LLVMSetOperand(call, first + TEAM_LANE, team.lane);
  LLVMSetOperand(call, first + TEAM_LANES, team.lanes);
  LLVMSetOperand(call, first + TEAM_EXCHANGE, team.exchange);
  for (int part = 0; part < ROOM_PARTS; part++) {
    LLVMSetOperand(call, first + TEAM_ROOM + 2 * part, team.room.start[part]);
    LLVMSetOperand(call, first + TEAM_ROOM + 2 * part + 1, team.room.bytes[part]);
  }
}

void routine_build_forwarding(Value function, Value routine) {
  Value *arguments = NULL;
  for (unsigned i = 0; i < LLVMCountParams(routine); i++)
    arrput(arguments, LLVMGetParam(function, i));
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  Value call = build_call(routine, arguments);
  if (LLVMTypeOf(call) == ir_void)
    LLVMBuildRetVoid(ir_builder);
  else
    LLVMBuildRet(ir_builder, call);
}
