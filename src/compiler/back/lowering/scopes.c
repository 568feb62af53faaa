// Which lanes run a piece of code together, and how that code asks where it runs.
#include "back/lowering/scopes.h"

#include "abi/kernel.h"
#include "abi/machine.h"
#include "back/lowering/nests.h"

#include <assert.h>

enum { GANG_DIMENSIONS = 3 };

typedef struct BlockNest {
  const void *key;
  const Nest *value;
} BlockNest;

void scopes_find(Lowering *lowering) {
  assert(lowering_has_shares(lowering));
  hmfree(lowering->nest_of_block);
  // An inner nest comes later in the list, and so has the last word.
  FOR_EACH (nest, lowering->nests)
    FOR_EACH_OF (block, nest_blocks(&nest))
      hmput(lowering->nest_of_block, (const void *)block, &lowering->nests[nest_index]);
  lowering->blocks_when_scoped = LLVMCountBasicBlocks(lowering->function);
}

bool scopes_are_current(const Lowering *lowering) {
  return lowering->blocks_when_scoped == LLVMCountBasicBlocks(lowering->function);
}

const Nest *nest_around(const Lowering *lowering, Value instruction) {
  BlockNest *map = lowering->nest_of_block;
  return map ? hmget(map, (const void *)ir_block_of(instruction)) : NULL;
}

Scope scope_inside(const Nest *nest) {
  return nest ? nest->inside : SCOPE_GANG;
}

Scope scope_of(const Lowering *lowering, Value instruction) {
  return scope_inside(nest_around(lowering, instruction));
}

Value lane_within(const Lowering *lowering, Scope scope) {
  assert(scope != SCOPE_LANE);
  return scope == SCOPE_GANG ? lowering->thread : lowering->lane;
}

Value lanes_within(const Lowering *lowering, Scope scope) {
  assert(scope != SCOPE_LANE);
  return scope == SCOPE_GANG ? lowering->threads : lowering->lanes;
}

// A team version's workers are the team's warps, and a kernel may make its own too.
static bool has_workers_of_launch(const Lowering *lowering) {
  return lowering->is_kernel && !(lowering->needs.flags & ACCORD_KERNEL_SETS_WIDTH);
}

static Value build_in_workers(const Lowering *lowering, Value lanes) {
  return ir_widen(ir_divide(lanes, lowering->lanes), false);
}

Value build_worker(const Lowering *lowering) {
  if (has_workers_of_launch(lowering))
    return build_query("accord_worker");
  return build_in_workers(lowering, lowering->thread);
}

Value build_workers(const Lowering *lowering) {
  if (has_workers_of_launch(lowering))
    return build_query("accord_workers");
  return build_in_workers(lowering, lowering->threads);
}

Value build_is_leader(const Lowering *lowering, Scope scope) {
  if (scope == SCOPE_LANE)
    return ir_bool(true);
  return ir_compare(LLVMIntEQ, lane_within(lowering, scope), ir_int32(0));
}

void build_team_barrier(Value lanes) {
  Value call = ir_call("accord_team_barrier", ir_void, lanes);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "convergent");
}

void build_barrier(Lowering *lowering, Scope scope) {
  static const char *const barriers[] = {[SCOPE_GANG] = "accord_gang_barrier",
                                         [SCOPE_WORKER] = "accord_worker_barrier"};
  assert(lowering->has_lanes && scope != SCOPE_LANE);
  lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
  if (!has_workers_of_launch(lowering)) {
    build_team_barrier(lanes_within(lowering, scope));
    return;
  }
  Value call = ir_call_with(barriers[scope], ir_void, NULL, 0);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "convergent");
}

// A lane always gets the same answer.
static Value take_answer(Value call) {
  ir_make_pure(call);
  return ir_widen(call, false);
}

Value build_header_field(const char *call) {
  Value field = ir_call_with(call, ir_pointer, NULL, 0);
  ir_make_pure(field);
  return field;
}

Value build_query(const char *name) {
  return take_answer(ir_call_with(name, ir_i32, NULL, 0));
}

Value build_gang_in(unsigned dimension) {
  return take_answer(ir_call("accord_gang", ir_i32, ir_int32(dimension - 1)));
}

Value build_gangs_in(unsigned dimension) {
  return take_answer(ir_call("accord_gangs", ir_i32, ir_int32(dimension - 1)));
}

Value build_gang_number(void) {
  Value number = ir_int64(0);
  for (unsigned dimension = GANG_DIMENSIONS; dimension >= 1; dimension--) {
    number = ir_multiply(number, build_gangs_in(dimension));
    number = ir_add(number, build_gang_in(dimension));
  }
  return number;
}

Value build_gang_count(void) {
  Value count = ir_int64(1);
  for (unsigned dimension = 1; dimension <= GANG_DIMENSIONS; dimension++)
    count = ir_multiply(count, build_gangs_in(dimension));
  return count;
}
