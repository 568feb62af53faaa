// Tells a launch how much room its routines want, and whether they have gang loops.
//
// Only the routine's own file knows its arrays, and only the launch their sizes. So a team version
// comes with a function for the host, which is called before each launch:
//
//   {team_bytes, lane_bytes, flags} NAME.accord.demand(shadows of the arguments, visits left)
//
// It adds its own arrays to the most that one of its callees asks for. No result depends on the
// bytes. The flags may say that gang loops want more gangs, which is then so whichever path is
// taken, as it is for a construct. A routine that has no such function asks for nothing.
#include "back/teams/demands.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/teams/convention.h"
#include "back/teams/estimates.h"
#include "middle/callees.h"
#include "middle/kernels/versions.h"
#include "middle/loops/team_calls.h"
#include "middle/routines.h"

#include <assert.h>

#define DEMAND_SUFFIX ".accord.demand"

enum { DEMAND_TEAM_BYTES, DEMAND_LANE_BYTES, DEMAND_FLAGS, DEMAND_FIELDS };

enum {
  // Ends recursion, and keeps the host from going down every one of exponentially many paths.
  MOST_VISITS = 256,
  // For an array whose size the host cannot tell.
  GUESS_FOR_TEAM = 32 << 10,
  GUESS_FOR_LANE = 256,
  // A kernel's workers are seldom narrower, and those of a routine never are.
  LANES_IN_NARROW_WORKER = 8,
};

// More than a heap could give, and little enough for all sums.
static const int64_t largest_claim = 1LL << 40;

static Demand no_demand(void) {
  return (Demand){ir_int64(0), ir_int64(0), ir_int64(0)};
}

static Type answer_type(void) {
  return LLVMArrayType2(ir_i64, DEMAND_FIELDS);
}

static Value build_answer(Demand demand) {
  Value answer = LLVMGetPoison(answer_type());
  answer = LLVMBuildInsertValue(ir_builder, answer, demand.team_bytes, DEMAND_TEAM_BYTES, "");
  answer = LLVMBuildInsertValue(ir_builder, answer, demand.lane_bytes, DEMAND_LANE_BYTES, "");
  return LLVMBuildInsertValue(ir_builder, answer, demand.flags, DEMAND_FLAGS, "");
}

static Demand read_answer(Value answer) {
  return (Demand){LLVMBuildExtractValue(ir_builder, answer, DEMAND_TEAM_BYTES, ""),
                  LLVMBuildExtractValue(ir_builder, answer, DEMAND_LANE_BYTES, ""),
                  LLVMBuildExtractValue(ir_builder, answer, DEMAND_FLAGS, "")};
}

static Value function_for(Value routine) {
  const char *symbol = arena_format("%s" DEMAND_SUFFIX, ir_name(routine));
  Value function = LLVMGetNamedFunction(ir_module, symbol);
  if (function)
    return function;
  Type parameters[] = {ir_pointer, ir_pointer};
  function = LLVMAddFunction(
      ir_module, symbol, LLVMFunctionType(answer_type(), parameters, COUNT_OF(parameters), false));
  LLVMSetLinkage(function, LLVMExternalWeakLinkage);
  ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
  callee_add_effects(function, CALLEE_OWN | CALLEE_QUIET);
  return function;
}

// ---- Asking ----

// Each worker that has `bytes` to itself spreads them over its lanes.
static Value build_share_of_lane(Value bytes) {
  return LLVMBuildUDiv(ir_builder, ir_add(bytes, ir_int64(LANES_IN_NARROW_WORKER - 1)),
                       ir_int64(LANES_IN_NARROW_WORKER), "");
}

static Demand ask_callee(Value call, Value shadows, Value visits) {
  Value function = function_for(routine_bound(ir_callee(call)));
  Value answer = ir_alloca(answer_type());
  ir_store(LLVMConstNull(answer_type()), answer);
  Value next = ir_begin_if(LLVMBuildIsNotNull(ir_builder, function, ""));
  ir_store(ir_call_function(function, IR_LIST(shadows, visits)), answer);
  ir_before(next);
  Demand demand = read_answer(ir_load(answer_type(), answer));
  if (!team_call_wants_gangs(call))
    demand.flags = ir_int64(0);
  if (team_call_scope(call) == SCOPE_WORKER) {
    demand.lane_bytes = ir_add(demand.lane_bytes, build_share_of_lane(demand.team_bytes));
    demand.team_bytes = ir_int64(0);
  }
  return demand;
}

// The calls take turns in one room.
static Demand ask_callees(Estimator *estimator, Value function, Value visits) {
  Demand most = no_demand();
  FOR_EACH_OF (call, team_calls_in(function)) {
    Demand own = ask_callee(call, estimate_arguments(estimator, call), visits);
    most = (Demand){ir_max(most.team_bytes, own.team_bytes),
                    ir_max(most.lane_bytes, own.lane_bytes), ir_or(most.flags, own.flags)};
  }
  return most;
}

void demand_add_to_kernel(Kernel *kernel) {
  if (!team_calls_in(kernel->function))
    return;
  Value call = kernel->call, function = kernel->function, *arguments = NULL;
  ir_before(call);
  Value visits = ir_alloca(ir_i64);
  ir_store(ir_int64(MOST_VISITS), visits);
  Demand demand = ask_callees(&(Estimator){.kernel_call = call}, function, visits);
  arrput(arguments, demand.team_bytes);
  arrput(arguments, demand.lane_bytes);
  arrput(arguments, demand.flags);
  kernel_add_arguments(kernel, arguments);
}

Demand demand_of_kernel(Value function) {
  assert(LLVMCountParams(function) >= DEMAND_FIELDS);
  unsigned first = LLVMCountParams(function) - DEMAND_FIELDS;
  return (Demand){LLVMGetParam(function, first + DEMAND_TEAM_BYTES),
                  LLVMGetParam(function, first + DEMAND_LANE_BYTES),
                  LLVMGetParam(function, first + DEMAND_FLAGS)};
}

// ---- Answering ----

// With the most that rounding can add.
static void add_claim(Demand *demand, Estimator *estimator, Claim claim) {
  int64_t guess = claim.owner == SCOPE_LANE ? GUESS_FOR_LANE : GUESS_FOR_TEAM;
  Value bytes = estimate_integer(estimator, claim.bytes, guess);
  bytes = ir_min(ir_max(bytes, ir_int64(0)), ir_int64(largest_claim));
  bytes = ir_add(bytes, ir_int64(LEAST_STORAGE_ALIGNMENT));
  if (claim.owner == SCOPE_GANG)
    demand->team_bytes = ir_add(demand->team_bytes, bytes);
  else if (claim.owner == SCOPE_WORKER)
    demand->lane_bytes = ir_add(demand->lane_bytes, build_share_of_lane(bytes));
  else
    demand->lane_bytes = ir_add(demand->lane_bytes, bytes);
}

// What is not visited may have loops over any dimension of gangs, and so gets no more gangs.
static void build_count_of_visit(Value visits) {
  Value left = ir_load(ir_i64, visits);
  ir_store(ir_subtract(left, ir_int64(1)), visits);
  Value next = ir_begin_if(ir_compare(LLVMIntSLE, left, ir_int64(0)));
  Block spent = LLVMGetInsertBlock(ir_builder);
  ir_erase(ir_terminator(spent));
  ir_at_end(spent);
  LLVMBuildRet(ir_builder, build_answer((Demand){ir_int64(0), ir_int64(0),
                                                 ir_int64(ACCORD_KERNEL_GANG_DIMENSIONS)}));
  ir_before(next);
}

void demand_define(const Lowering *lowering, Claim *claims) {
  Value routine = team_routine_of(lowering->function), function = function_for(routine);
  LLVMSetLinkage(function, routine_is_exported(routine) ? LLVMWeakODRLinkage : LLVMInternalLinkage);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  Value end = LLVMBuildRet(ir_builder, LLVMGetPoison(answer_type()));
  ir_before(end);
  Value visits = LLVMGetParam(function, 1);
  build_count_of_visit(visits);
  Estimator estimator = {.shadows = LLVMGetParam(function, 0)};
  Demand demand = ask_callees(&estimator, lowering->function, visits);
  FOR_EACH (claim, claims)
    add_claim(&demand, &estimator, claim);
  unsigned flags = lowering->needs.flags & (ACCORD_KERNEL_GANGS | ACCORD_KERNEL_GANG_DIMENSIONS);
  demand.flags = ir_or(demand.flags, ir_int64(flags));
  LLVMSetOperand(end, 0, build_answer(demand));
}
