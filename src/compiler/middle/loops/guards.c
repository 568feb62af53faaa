// The conditions under which an access runs.
//
// If a block can be entered only by one way of a branch, and dominates the access, then that way
// was taken the last time that the branch ran. So its condition holds of the values that the access
// sees, for as long as the access lies in the loops that compute them.
#include "middle/loops/guards.h"

#include "middle/loops/conditions.h"

// LLVM writes `a && b` as `select a, b, false`, and `a || b` as `select a, true, b`. Gives `b`, of
// an `and` that holds or an `or` that does not; null for anything else.
static Value second_part(Value condition, bool holds) {
  if (ir_is(condition, holds ? LLVMAnd : LLVMOr))
    return LLVMGetOperand(condition, 1);
  if (!ir_is(condition, LLVMSelect))
    return NULL;
  Value yes = LLVMGetOperand(condition, 1), no = LLVMGetOperand(condition, 2);
  if (holds && no == ir_bool(false))
    return yes;
  if (!holds && yes == ir_bool(true))
    return no;
  return NULL;
}

void guards_add(Guard **guards, Value condition, bool holds) {
  Value second = second_part(condition, holds);
  if (second) {
    guards_add(guards, LLVMGetOperand(condition, 0), holds);
    guards_add(guards, second, holds);
  } else if (condition_is_negation(condition)) {
    guards_add(guards, LLVMGetOperand(condition, 0), !holds);
  } else {
    arrput(*guards, ((Guard){condition, holds}));
  }
}

// The way that a branch has taken whenever the access runs, or null.
static Block way_taken(const Forest *forest, Block block, Value access) {
  if (!condition_of_branch(ir_terminator(block)) ||
      shim_loop_header(forest->analyses, block) == block)
    return NULL;
  FOR_EACH_OF (target, ir_successors(block))
    if (shim_dominates(forest->analyses, target, ir_block_of(access)) &&
        arrlen(ir_predecessors(target)) == 1)
      return target;
  return NULL;
}

// Whether a path that obeys the guards can end the function, or an iteration, without the access.
static bool can_be_avoided(const Forest *forest, Value access) {
  Block *pending = NULL;
  Set *seen = NULL;
  arrput(pending, LLVMGetEntryBasicBlock(forest->function));
  FOR_EACH (block, pending) {
    if (block == ir_block_of(access) || !set_add(&seen, block))
      continue;
    if (ir_is(ir_terminator(block), LLVMRet))
      return true;
    const Loop *loop = loop_around(forest, block);
    bool is_entered = loop && loop->header == block && loop->trips && loop_has(loop, access);
    Block taken = way_taken(forest, block, access);
    FOR_EACH_OF (next, ir_successors(block)) {
      if ((taken && next != taken) || (is_entered && next == loop->exit))
        continue;
      const Loop *again = loop_around(forest, next);
      if (again && again->header == next && set_has(again->members, block) &&
          loop_has(again, access))
        return true;
      arrput(pending, next);
    }
  }
  return false;
}

// A load that has been moved out of a loop reads from elsewhere if that loop is empty.
static void add_load_guards(Guard **guards, Value access) {
  Value address = ir_address_of(access);
  for (; address && address != memory_unguarded(address); address = LLVMGetOperand(address, 1))
    guards_add(guards, LLVMGetOperand(address, 0), true);
}

Guard *guards_of(const Forest *forest, const Loop *scope, Value access, bool *are_all) {
  Guard *guards = NULL;
  Block *blocks = scope ? scope->blocks : ir_blocks_in_order(forest->function);
  FOR_EACH (block, blocks) {
    if (!shim_dominates(forest->analyses, block, ir_block_of(access)))
      continue;
    Block taken = way_taken(forest, block, access);
    Value branch = ir_terminator(block);
    if (taken)
      guards_add(&guards, LLVMGetCondition(branch), taken == LLVMGetSuccessor(branch, 0));
  }
  if (!scope)
    add_load_guards(&guards, access);
  *are_all = !scope && !can_be_avoided(forest, access);
  return guards;
}
