// The conditions under which an access runs.
#include "middle/loops/guards.h"

void guards_add(Guard **guards, Value condition, bool holds) {
  bool is_choice = ir_is(condition, LLVMSelect);
  bool is_and =
      ir_is(condition, LLVMAnd) || (is_choice && LLVMGetOperand(condition, 2) == ir_bool(false));
  bool is_or =
      ir_is(condition, LLVMOr) || (is_choice && LLVMGetOperand(condition, 1) == ir_bool(true));
  if (holds ? is_and : is_or) {
    guards_add(guards, LLVMGetOperand(condition, 0), holds);
    guards_add(guards, LLVMGetOperand(condition, is_choice && !holds ? 2 : 1), holds);
  } else if (ir_is(condition, LLVMXor) && LLVMGetOperand(condition, 1) == ir_bool(true)) {
    guards_add(guards, LLVMGetOperand(condition, 0), !holds);
  } else {
    arrput(*guards, ((Guard){condition, holds}));
  }
}

// The way that a branch has taken whenever the access runs, or null.
static Block way_taken(const Forest *forest, Block block, Value access) {
  Value branch = ir_terminator(block);
  if (!ir_is(branch, LLVMBr) || !LLVMIsConditional(branch) ||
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
    Block taken = shim_dominates(forest->analyses, block, ir_block_of(access))
                      ? way_taken(forest, block, access)
                      : NULL;
    Value branch = ir_terminator(block);
    if (taken)
      guards_add(&guards, LLVMGetCondition(branch), taken == LLVMGetSuccessor(branch, 0));
  }
  if (!scope)
    add_load_guards(&guards, access);
  *are_all = !scope && !can_be_avoided(forest, access);
  return guards;
}
