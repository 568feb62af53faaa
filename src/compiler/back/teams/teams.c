// Lets a team stand for a gang in the lowering of a routine.
#include "back/teams/teams.h"

#include "abi/machine.h"
#include "abi/reduce.h"
#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"
#include "back/teams/convention.h"
#include "middle/loops/loops.h"

#include <assert.h>

// A team of up to a warp is one worker, and its size is a power of two.
void team_identify_lane(Lowering *lowering) {
  Team team = team_of_version(lowering->function);
  lowering->thread = lowering->lane = team.lane;
  lowering->threads = lowering->lanes = team.lanes;
  if (!lowering->has_workers)
    return;
  ir_at_entry(lowering->function);
  lowering->lane = ir_and(team.lane, ir_int32(ACCORD_WARP - 1));
  lowering->lanes = ir_min(team.lanes, ir_int32(ACCORD_WARP));
}

// No barrier lies between two accesses in a loop that lanes share, unless that loop runs again.
static bool stay_in_one_run(const Lowering *lowering, Value *users) {
  const Nest *nest = nest_around(lowering, users[0]);
  FOR_EACH (user, users)
    if (nest_around(lowering, user) != nest)
      return false;
  return scope_inside(nest) == SCOPE_LANE && !block_is_on_cycle(nest_preheader(nest));
}

static bool is_only_read(Value parameter) {
  FOR_EACH_OF (user, memory_users(parameter))
    if (memory_user_writes(user, parameter))
      return false;
  return true;
}

// LLVM takes it that a barrier cannot touch what a `noalias` parameter points to, and would move
// accesses across one. That does no harm if none writes, or if no barrier is there to order them.
void team_limit_aliasing(const Lowering *lowering) {
  assert(scopes_are_current(lowering));
  Value version = lowering->function;
  for (unsigned i = 0; i < LLVMCountParams(team_routine_of(version)); i++) {
    Value parameter = LLVMGetParam(version, i);
    if (!ir_is_pointer(parameter))
      continue;
    if (is_only_read(parameter))
      ir_add_attribute(version, i + 1, "readonly");
    else if (memory_leaks(parameter) || !stay_in_one_run(lowering, memory_users(parameter)))
      ir_remove_attribute(version, i + 1, "noalias");
  }
}

Value team_build_broadcast(const Lowering *lowering, Value bits, int64_t bytes, Scope scope) {
  return ir_call("accord_broadcast_in_team", bits_type(), bits, ir_int32(bytes),
                 lane_within(lowering, scope), lanes_within(lowering, scope),
                 team_of_version(lowering->function).exchange);
}

// Of the gang's shared memory it may know only the area for reductions, and it has no scratch.
void team_finish(const Lowering *lowering) {
  assert(lowering->needs.shared_bytes <= ACCORD_EXCHANGE_BYTES);
  FOR_EACH_OF (call, ir_all_instructions(lowering->function)) {
    assert(!ir_calls(call, CALL_SCRATCH) && !ir_calls(call, CALL_COUNTERS));
    if (ir_calls(call, CALL_SHARED))
      ir_replace(call, team_of_version(lowering->function).exchange);
  }
}
