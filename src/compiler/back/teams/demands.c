// Tells a launch how much room its routines want, how long their loops are, and if gangs share any.
//
// Only the routine's own file knows its arrays, and only the launch their sizes. So a team version
// comes with a function for the host, which is called before each launch:
//
//   Demand NAME.accord.demand(shadows of the arguments, visits left)
//
// It adds its own arrays to the most that one of its callees asks for. No result depends on the
// sizes. The flags may say that gang loops want more gangs, which is then so whichever path is
// taken, as it is for a construct. A routine that has no such function asks for nothing.
#include "back/teams/demands.h"

#include "abi/abi.h"
#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/lowering/nests.h"
#include "back/teams/convention.h"
#include "back/teams/forecasts.h"
#include "middle/callees.h"
#include "middle/kernels/versions.h"
#include "middle/loops/team_calls.h"
#include "middle/routines.h"

#include <assert.h>

#define DEMAND_SUFFIX ".accord.demand"

enum {
  // Ends recursion, and keeps the host from going down every one of exponentially many paths.
  MOST_VISITS = 256,
  // For an array whose size the host cannot tell.
  GUESS_FOR_TEAM = 32 << 10,
  GUESS_FOR_LANE = 256,
  // A larger array is left to the heap. It may lie on a path that is taken only for small sizes,
  // and a launch fails if it cannot get the room that it asks for.
  MOST_FOR_TEAM = 64 << 20,
  MOST_FOR_LANE = 256 << 10,
};

// A launch adds gangs only if the flags are just ACCORD_KERNEL_GANGS.
enum { NO_MORE_GANGS = ACCORD_KERNEL_GANG_DIMENSIONS };

static Demand no_demand(void) {
  Demand demand;
  for (int field = 0; field < DEMAND_FIELDS; field++)
    demand.of[field] = ir_int64(0);
  return demand;
}

static void add_to(Demand *demand, DemandField field, Value amount) {
  demand->of[field] = ir_add(demand->of[field], amount);
}

// Read without its sign, a length that is not known is the longest.
static Value build_larger(Value first, Value second) {
  return ir_select(ir_compare(LLVMIntUGT, first, second), first, second);
}

static Type answer_type(void) {
  return LLVMArrayType2(ir_i64, DEMAND_FIELDS);
}

static Value build_answer(Demand demand) {
  Value answer = LLVMGetPoison(answer_type());
  for (int field = 0; field < DEMAND_FIELDS; field++)
    answer = LLVMBuildInsertValue(ir_builder, answer, demand.of[field], field, "");
  return answer;
}

static Demand read_answer(Value answer) {
  Demand demand;
  for (int field = 0; field < DEMAND_FIELDS; field++)
    demand.of[field] = LLVMBuildExtractValue(ir_builder, answer, field, "");
  return demand;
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

static Demand ask_callee(Value call, Value shadows, Value visits) {
  Value function = function_for(routine_bound(ir_callee(call)));
  Value answer = ir_variable(LLVMConstNull(answer_type()));
  Value next = ir_begin_if(LLVMBuildIsNotNull(ir_builder, function, ""));
  ir_store(ir_call_function(function, IR_LIST(shadows, visits)), answer);
  ir_before(next);
  Demand demand = read_answer(ir_load(answer_type(), answer));
  if (!team_call_wants_gangs(call))
    demand.of[DEMAND_FLAGS] = ir_int64(0);
  if (team_call_scope(call) == SCOPE_WORKER) {
    demand.of[DEMAND_WORKER_BYTES] = demand.of[DEMAND_TEAM_BYTES];
    demand.of[DEMAND_TEAM_BYTES] = ir_int64(0);
  }
  return demand;
}

// The calls take turns in one room.
static Demand ask_callees(Forecaster *forecaster, Value function, Value visits) {
  Demand most = no_demand();
  FOR_EACH_OF (call, team_calls_in(function)) {
    Demand own = ask_callee(call, forecast_arguments(forecaster, call), visits);
    most.of[DEMAND_FLAGS] = ir_or(most.of[DEMAND_FLAGS], own.of[DEMAND_FLAGS]);
    for (int field = 0; field < DEMAND_FLAGS; field++)
      most.of[field] = build_larger(most.of[field], own.of[field]);
  }
  return most;
}

// A gang loop that takes lanes can use any number.
static void add_rows(Demand *demand, Forecaster *forecaster, Nest *nests) {
  FOR_EACH (nest, nests) {
    if (nest.inside != SCOPE_LANE)
      continue;
    Value length = ir_int64(-1);
    if (!nest.gang_dimension)
      length = forecast_integer(forecaster, nest_total(&nest), -1);
    demand->of[DEMAND_ROW_LENGTH] = build_larger(demand->of[DEMAND_ROW_LENGTH], length);
  }
}

void demand_add_to_kernel(Kernel *kernel) {
  if (!team_calls_in(kernel->function))
    return;
  ir_before(kernel->call);
  Value visits = ir_variable(ir_int64(MOST_VISITS)), *arguments = NULL;
  Forecaster forecaster = {.kernel_call = kernel->call};
  Demand demand = ask_callees(&forecaster, kernel->function, visits);
  add_rows(&demand, &forecaster, kernel->nests);
  for (int field = 0; field < DEMAND_FIELDS; field++)
    arrput(arguments, demand.of[field]);
  kernel_add_arguments(kernel, arguments);
}

Demand demand_of_kernel(Value function) {
  assert(LLVMCountParams(function) >= DEMAND_FIELDS);
  unsigned first = LLVMCountParams(function) - DEMAND_FIELDS;
  Demand demand;
  for (int field = 0; field < DEMAND_FIELDS; field++)
    demand.of[field] = LLVMGetParam(function, first + field);
  return demand;
}

// ---- Answering ----

// With the most that rounding can add.
static void add_claim(Demand *demand, Forecaster *forecaster, Claim claim) {
  static const DemandField field_of_owner[] = {[SCOPE_GANG] = DEMAND_TEAM_BYTES,
                                               [SCOPE_WORKER] = DEMAND_WORKER_BYTES,
                                               [SCOPE_LANE] = DEMAND_LANE_BYTES};
  int64_t guess = claim.owner == SCOPE_LANE ? GUESS_FOR_LANE : GUESS_FOR_TEAM;
  int64_t most = claim.owner == SCOPE_LANE ? MOST_FOR_LANE : MOST_FOR_TEAM;
  Value bytes = forecast_integer(forecaster, claim.bytes, guess);
  bytes = ir_select(ir_compare(LLVMIntULE, bytes, ir_int64(most)), bytes, ir_int64(0));
  bytes = ir_add(bytes, ir_int64(LEAST_STORAGE_ALIGNMENT));
  add_to(demand, field_of_owner[claim.owner], bytes);
  // Lanes' arrays are taken for at least a warp.
  if (claim.owner == SCOPE_LANE)
    add_to(demand, DEMAND_TEAM_BYTES, ir_multiply(bytes, ir_int64(ACCORD_WARP - 1)));
}

// A caller knows nothing of the routine's workers, which are warps, or else one narrower team.
static void hide_workers(Demand *demand) {
  Value bytes = demand->of[DEMAND_WORKER_BYTES], warp = ir_int64(ACCORD_WARP);
  add_to(demand, DEMAND_TEAM_BYTES, bytes);
  add_to(demand, DEMAND_LANE_BYTES, ir_divide(bytes, warp));
  demand->of[DEMAND_WORKER_BYTES] = ir_int64(0);
}

// What is not visited may have loops over any dimension of gangs, and so gets no more gangs.
static void build_count_of_visit(Value visits) {
  Value left = ir_load(ir_i64, visits);
  ir_store(ir_subtract(left, ir_int64(1)), visits);
  Value next = ir_begin_if(ir_compare(LLVMIntSLE, left, ir_int64(0)));
  Block spent = LLVMGetInsertBlock(ir_builder);
  ir_erase(ir_terminator(spent));
  ir_at_end(spent);
  Demand unknown = no_demand();
  unknown.of[DEMAND_ROW_LENGTH] = ir_int64(-1);
  unknown.of[DEMAND_FLAGS] = ir_int64(NO_MORE_GANGS);
  LLVMBuildRet(ir_builder, build_answer(unknown));
  ir_before(next);
}

// A routine cannot combine the results of gangs, so such a loop is whole only on one of them.
static bool reduces_over_gangs(const Nest *nests) {
  FOR_EACH (nest, nests)
    FOR_EACH (directive, nest.directives)
      if (nest.gang_dimension && directive &&
          directive_find(directive, CLAUSE_REDUCTION, ACCORD_ON_GPU))
        return true;
  return false;
}

void demand_define(const Lowering *lowering, Claim *claims) {
  Value routine = team_routine_of(lowering->function), function = function_for(routine);
  LLVMSetLinkage(function, routine_is_exported(routine) ? LLVMWeakODRLinkage : LLVMInternalLinkage);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  Value end = LLVMBuildRet(ir_builder, LLVMGetPoison(answer_type()));
  ir_before(end);
  Value visits = LLVMGetParam(function, 1);
  build_count_of_visit(visits);
  Forecaster forecaster = {.shadows = LLVMGetParam(function, 0)};
  Demand demand = ask_callees(&forecaster, lowering->function, visits);
  FOR_EACH (claim, claims)
    add_claim(&demand, &forecaster, claim);
  hide_workers(&demand);
  add_rows(&demand, &forecaster, lowering->nests);
  unsigned flags = lowering->needs.flags & (ACCORD_KERNEL_GANGS | ACCORD_KERNEL_GANG_DIMENSIONS);
  if (reduces_over_gangs(lowering->nests))
    flags |= NO_MORE_GANGS;
  demand.of[DEMAND_FLAGS] = ir_or(demand.of[DEMAND_FLAGS], ir_int64(flags));
  LLVMSetOperand(end, 0, build_answer(demand));
}
