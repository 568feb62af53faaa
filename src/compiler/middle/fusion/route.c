// A way through the host's code of a kernels construct, from one nest to those that follow it.
//
// Array assignments leave branches between their nests: to a stop if the shapes differ, or to a way
// through a temporary. The route takes the likely side of each, and notes its condition.
//
// A value that is used on the route is made on it or before its start. For the route never enters a
// block that dominates its start, nor any block twice, so nothing is made both before and on it.
#include "middle/fusion/route.h"

#include "middle/callees.h"
#include "middle/loops/conditions.h"
#include "middle/loops/invariants.h"

static bool passes(Value instruction) {
  return ir_is_pure(instruction) || ir_is(instruction, LLVMPHI) ||
         instruction_is_plain_load(instruction) || ir_is_annotation(instruction) ||
         call_has(instruction, CALLEE_ALLOCATES) || call_has(instruction, CALLEE_FREES) ||
         intrinsic_of(instruction) == INTRINSIC_SHARE;
}

static Value *sources_of(const Route *route, Value instruction) {
  Value *sources = NULL;
  if (!map_get(route->incomings, instruction))
    return ir_operands(instruction);
  arrput(sources, map_get(route->incomings, instruction));
  return sources;
}

// A call that could not be made on the host might round differently in a kernel.
static bool can_be_repeated(Value instruction) {
  if (ir_has_tag(instruction, TAG_HOST))
    return false;
  return !ir_is(instruction, LLVMCall) || instruction_can_run_anywhere(instruction);
}

static void pass(Route *route, Value instruction) {
  bool is_lost = !can_be_repeated(instruction);
  FOR_EACH_OF (source, sources_of(route, instruction))
    is_lost |= set_has(route->lost, source);
  set_add(&route->passed, instruction);
  if (is_lost)
    set_add(&route->lost, instruction);
  if (ir_is(instruction, LLVMLoad))
    arrput(route->loads, instruction);
}

Route route_begin(const Forest *forest, const Loop *loop) {
  Value end = ir_terminator(loop->preheader);
  Route route = {forest, end};
  for (Value earlier = LLVMGetPreviousInstruction(end);
       earlier && passes(earlier) && !ir_is(earlier, LLVMPHI);
       earlier = LLVMGetPreviousInstruction(earlier))
    route.start = earlier;
  for (Value next = route.start; next != end; next = LLVMGetNextInstruction(next))
    pass(&route, next);
  return route;
}

// From the least likely. A block that others lead to as well is where a branch skips to.
typedef enum Promise { PROMISE_STOPS, PROMISE_ALLOCATES, PROMISE_SKIPS, PROMISE_GOES_ON } Promise;

static Promise promise_of(Block block) {
  if (ir_block_stops(block))
    return PROMISE_STOPS;
  FOR_EACH_OF (instruction, ir_instructions(block))
    if (call_has(instruction, CALLEE_ALLOCATES))
      return PROMISE_ALLOCATES;
  return arrlen(ir_predecessors(block)) > 1 ? PROMISE_SKIPS : PROMISE_GOES_ON;
}

// Null if the host could not tell at the start where it leads.
static Block take_branch(Route *route, Value branch) {
  if (!ir_is(branch, LLVMBr))
    return NULL;
  Value condition = condition_of_branch(branch);
  if (!condition)
    return LLVMGetSuccessor(branch, 0);
  if (!route_can_foresee(route, condition))
    return NULL;
  bool holds = promise_of(LLVMGetSuccessor(branch, 0)) >= promise_of(LLVMGetSuccessor(branch, 1));
  arrput(route->turns, ((Turn){condition, holds}));
  return LLVMGetSuccessor(branch, !holds);
}

static bool pass_block(Route *route, Block block, Block from) {
  if (shim_dominates(route->forest->analyses, block, ir_block_of(route->start)) ||
      !set_add(&route->passed, block))
    return false;
  FOR_EACH_OF (phi, ir_phis(block))
    map_put(&route->incomings, phi, ir_incoming(phi, from));
  FOR_EACH_OF (instruction, ir_instructions(block))
    if (passes(instruction))
      pass(route, instruction);
    else
      return instruction == ir_terminator(block);
  return false;
}

const Loop *route_extend(Route *route, const Loop *reached) {
  Block from = reached->header, block = reached->exit;
  while (block) {
    const Loop *loop = loop_around(route->forest, block);
    if (loop && loop->header == block)
      return from == loop->preheader ? loop : NULL;
    if (!pass_block(route, block, from))
      return NULL;
    from = block;
    block = take_branch(route, ir_terminator(block));
  }
  return NULL;
}

bool route_can_rebuild(const Route *route, Value value) {
  return !set_has(route->lost, value);
}

// Before the start, the host has whatever is neither a load nor computed from one.
static bool is_foreseen(const Route *route, Value value, Set **seen) {
  if (!LLVMIsAInstruction(value) || !set_add(seen, value))
    return true;
  if (!set_has(route->passed, value)) {
    if (!ir_is_pure(value) || ir_has_tag(value, TAG_HOST))
      return !ir_is(value, LLVMLoad) || ir_has_tag(value, TAG_HOST);
  } else if (!ir_is(value, LLVMPHI) && !instruction_can_run_anywhere(value)) {
    return false;
  }
  FOR_EACH_OF (source, sources_of(route, value))
    if (!is_foreseen(route, source, seen))
      return false;
  return true;
}

bool route_can_foresee(const Route *route, Value value) {
  Set *seen = NULL;
  bool can = route_can_rebuild(route, value) && is_foreseen(route, value, &seen);
  hmfree(seen);
  return can;
}

Value route_rebuild(const Route *route, Value value, ValueMap **copies) {
  assert(route_can_rebuild(route, value));
  if (!LLVMIsAInstruction(value) || !set_has(route->passed, value))
    return value;
  if (!map_get(*copies, value)) {
    Value *sources = sources_of(route, value);
    FOR_EACH (source, sources)
      sources[source_index] = route_rebuild(route, source, copies);
    map_put(copies, value, ir_is(value, LLVMPHI) ? sources[0] : ir_clone_with(value, sources));
  }
  return map_get(*copies, value);
}
