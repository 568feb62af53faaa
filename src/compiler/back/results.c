// Finds where the host waits for the values that a kernel gives back.
//
// The host must wait before it reads a cell, but may first launch kernels that need none of them.
// The search follows straight code, and passes branches only where all their ways meet again, so
// the wait still runs once after each launch. The host reaches a cell only by its name, so all that
// needs a result is found through operands. Arithmetic and loads among that move behind the wait,
// and any other use ends the search. Whatever else is passed neither reads nor changes a cell.
#include "back/results.h"

#include "middle/callees.h"

typedef struct Search {
  Set *results;
  Value *waiting; // list: what is computed from them
  Value position; // after the last launch that has been passed
  ptrdiff_t to_move;
} Search;

bool argument_is_cell(Value argument) {
  return LLVMIsAAllocaInst(argument);
}

static bool uses_any(Value instruction, Set *values) {
  FOR_EACH_OF (operand, ir_operands(instruction))
    if (set_has(values, operand))
      return true;
  return false;
}

static void pass_launch(Search *search, Value next) {
  search->position = next;
  search->to_move = arrlen(search->waiting);
}

// False if the search ends before the block does.
static bool pass_rest_of_block(Search *search, Value first) {
  for (Value next = first; next; next = LLVMGetNextInstruction(next))
    if (uses_any(next, search->results)) {
      if (!ir_is_pure(next) && !ir_is(next, LLVMLoad))
        return false;
      set_add(&search->results, next);
      arrput(search->waiting, next);
    } else if (call_has(next, CALLEE_KERNEL)) {
      pass_launch(search, LLVMGetNextInstruction(next));
    }
  return true;
}

static bool comes_only_from(Block block, Set *passed) {
  FOR_EACH_OF (from, ir_predecessors(block))
    if (!set_has(passed, from))
      return false;
  return true;
}

static void add_ways(Block block, Block **open, Block **between, Set **seen) {
  FOR_EACH_OF (next, ir_successors(block))
    if (set_add(seen, next)) {
      Block **list = ir_block_stops(next) ? between : open;
      arrput(*list, next);
    }
}

// Where all ways from a block meet that do not stop the program, and the blocks on them. Null if
// they return, or are joined by any other way, as that round a loop.
static Block find_meeting(Block start, Block **between) {
  Block *open = NULL;
  Set *passed = NULL, *seen = NULL;
  set_add(&passed, start);
  add_ways(start, &open, between, &seen);
  for (ptrdiff_t i = 0; i < arrlen(open);) {
    Block block = open[i++];
    if (!comes_only_from(block, passed) || block == start)
      continue;
    if (arrlen(open) == 1)
      return block;
    if (!ir_successors(block))
      continue;
    arrdel(open, i - 1);
    arrput(*between, block);
    set_add(&passed, block);
    add_ways(block, &open, between, &seen);
    i = 0;
  }
  return NULL;
}

// Gives the first instruction after the ways have met, or null if the search ends.
static Value pass_branches(Search *search, Block start) {
  Block *between = NULL, meeting = find_meeting(start, &between);
  bool launches = false;
  if (!meeting)
    return NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(between)) {
    if (uses_any(instruction, search->results))
      return NULL;
    launches |= call_has(instruction, CALLEE_KERNEL);
  }
  FOR_EACH_OF (phi, ir_phis(meeting))
    if (uses_any(phi, search->results))
      return NULL;
  if (launches)
    pass_launch(search, ir_first_after_phis(meeting));
  return ir_first_after_phis(meeting);
}

Value results_first_need(Value call) {
  Search search = {.position = LLVMGetNextInstruction(call)};
  // The value says where the host goes next.
  if (LLVMTypeOf(call) != ir_void)
    return search.position;
  FOR_EACH_OF (operand, ir_operands(call))
    if (argument_is_cell(operand))
      set_add(&search.results, operand);
  for (Value next = search.position; next && pass_rest_of_block(&search, next);)
    next = pass_branches(&search, ir_block_of(next));
  for (ptrdiff_t i = 0; i < search.to_move; i++)
    shim_move_before(search.waiting[i], search.position);
  return search.to_move ? search.waiting[0] : search.position;
}
