// Gives each iteration of a `forall` or `where` a fixed place in the temporaries that it pushes to.
//
// Where an assignment may change what its statement reads, flang runs the loops twice. The first
// time it pushes each mask, value or address on a stack, and the second it reads them back in the
// same order and under the same masks. The count of those pushed makes both sequential. But each is
// thus read in the iteration with the number of the one that pushed it, and can as well lie at that
// number. A stack that is a temporary has room for every iteration, whatever the masks.
#include "middle/loops/statements.h"

#include "middle/alias_tags.h"
#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/loops/canonical.h"
#include "middle/loops/choices.h"
#include "middle/loops/invariants.h"
#include "middle/loops/merging.h"
#include "middle/loops/view.h"

typedef struct Stack {
  Value memory; // a temporary, or the call that makes a stack of descriptors
  Value push, *reads;
  Loop **loops; // list: around the push, outermost first
} Stack;

// ---- Iterations ----

static Loop **loops_around(const Forest *forest, Value use, Value memory) {
  Loop **loops = NULL;
  for (Loop *loop = loop_around_value(forest, use); loop && !loop_has(loop, memory);
       loop = loop->parent)
    arrins(loops, 0, loop);
  return loops;
}

// The nest that pushes changes none of the user's data, and so none of its bounds.
static bool find_loops(const Forest *forest, Stack *stack) {
  stack->loops = loops_around(forest, stack->push, stack->memory);
  FOR_EACH (loop, stack->loops)
    if (!loop->trips || !loop_make_invariant(stack->loops[0], loop->trips, true))
      return false;
  FOR_EACH (read, stack->reads) {
    Loop **loops = loops_around(forest, read, stack->memory);
    if (!loops || arrlen(loops) != arrlen(stack->loops) ||
        !shim_dominates(forest->analyses, stack->loops[0]->exit, ir_block_of(read)))
      return false;
    FOR_EACH (loop, loops)
      if (!loop->trips)
        return false;
  }
  return stack->reads;
}

// Builds before the use.
static Value build_iteration(const Forest *forest, const Stack *stack, Value use) {
  Value iteration = ir_int64(0);
  FOR_EACH_OF (loop, loops_around(forest, use, stack->memory)) {
    if (!loop->counter)
      loop->counter = counter_build(loop->header, loop->preheader, loop->latch);
    ir_before(use);
    iteration = ir_add(ir_multiply(iteration, stack->loops[loop_index]->trips), loop->counter);
  }
  return iteration;
}

// ---- Stacks of masks and values ----

static Value without_step(Value index) {
  bool is_step =
      (ir_is(index, LLVMAdd) || ir_is(index, LLVMSub)) && LLVMGetOperand(index, 1) == ir_int64(1);
  return is_step ? LLVMGetOperand(index, 0) : index;
}

// A count starts as a constant, and is only raised by one and handed on. With just one phi it is an
// index of one loop, and needs no help.
static bool is_at_count(Value access, Value temporary) {
  Value address = ir_is(ir_address_of(access), LLVMGetElementPtr), *choices = NULL;
  if (!address || LLVMGetNumOperands(address) != 2 || LLVMGetOperand(address, 0) != temporary ||
      !ir_is_choice(without_step(LLVMGetOperand(address, 1))))
    return false;
  Set *seen = NULL;
  arrput(choices, without_step(LLVMGetOperand(address, 1)));
  set_add(&seen, choices[0]);
  FOR_EACH (choice, choices)
    for (int i = choice_first_operand(choice); i < LLVMGetNumOperands(choice); i++) {
      Value value = without_step(LLVMGetOperand(choice, i));
      if (!ir_is_choice(value) && !LLVMIsAConstantInt(value))
        return false;
      if (ir_is_choice(value) && set_add(&seen, value))
        arrput(choices, value);
    }
  return arrlen(choices) > 1;
}

static bool find_value_stack(Stack *stack) {
  FOR_EACH_OF (access, temporary_accesses(stack->memory)) {
    if (!is_at_count(access, stack->memory) || (stack->push && ir_is(access, LLVMStore)))
      return false;
    if (ir_is(access, LLVMStore))
      stack->push = access;
    else
      arrput(stack->reads, access);
  }
  return stack->push;
}

static void index_access(const Forest *forest, const Stack *stack, Value access) {
  Value iteration = build_iteration(forest, stack, access);
  Value address = ir_clone(ir_address_of(access));
  LLVMSetOperand(address, 1, iteration);
  LLVMSetOperand(access, ir_address_position(access), address);
}

static void index_values(const Forest *forest, const Stack *stack) {
  index_access(forest, stack, stack->push);
  FOR_EACH (read, stack->reads)
    index_access(forest, stack, read);
  ir_tag(stack->memory, TAG_UNEVEN, NULL);
}

// ---- Stacks of addresses, which flang leaves to its runtime ----

static ArrayOperation operation_of(Value call) {
  return callee_of(ir_callee(call))->array.operation;
}

// (stack, number, descriptor). Of a number's descriptor, only the address is read.
static bool gives_only_address(Value read) {
  Value descriptor = LLVMGetOperand(read, 2);
  if (view_rank(descriptor) != 0)
    return false;
  FOR_EACH_OF (user, ir_users(descriptor))
    if (user != read && !(ir_is(user, LLVMLoad) && ir_is_pointer(user)))
      return false;
  return true;
}

static bool find_address_stack(Stack *stack) {
  FOR_EACH_OF (user, ir_users(stack->memory))
    if (operation_of(user) == ARRAY_STACK_PUSH && !stack->push)
      stack->push = user;
    else if (operation_of(user) == ARRAY_STACK_READ && gives_only_address(user))
      arrput(stack->reads, user);
    else if (operation_of(user) != ARRAY_STACK_DESTROY)
      return false;
  return stack->push;
}

static Value build_slot(const Forest *forest, const Stack *stack, Value temporary, Value use) {
  Value iteration = build_iteration(forest, stack, use);
  return ir_offset(temporary, ir_multiply(iteration, ir_int64(ir_size_of(ir_pointer))));
}

// No two iterations of a statement assign to one element. That says nothing of a loop around it.
static void read_address(const Forest *forest, const Stack *stack, Value temporary, Value read) {
  Value descriptor = LLVMGetOperand(read, 2);
  FOR_EACH_OF (address, ir_users(descriptor))
    FOR_EACH_OF (store, memory_users(address))
      if (ir_is(store, LLVMStore)) {
        alias_tags_widen_access(store);
        if (!stack->loops[0]->parent)
          ir_tag(store, TAG_APART, NULL);
      }
  Value address = ir_load(ir_pointer, build_slot(forest, stack, temporary, read));
  alias_tags_call_data(address);
  ir_store(address, descriptor);
  ir_erase(read);
}

static void index_addresses(const Forest *forest, const Stack *stack) {
  ir_at_end(stack->loops[0]->preheader);
  Value bytes = ir_int64(ir_size_of(ir_pointer));
  FOR_EACH (loop, stack->loops)
    bytes = ir_multiply(bytes, loop->trips);
  Value temporary = temporary_build(bytes);
  ir_tag(temporary, TAG_UNEVEN, NULL);
  Value slot = build_slot(forest, stack, temporary, stack->push);
  alias_tags_call_data(ir_store(view_read(LLVMGetOperand(stack->push, 1), 0, 0).base, slot));
  ir_erase(stack->push);
  FOR_EACH (read, stack->reads)
    read_address(forest, stack, temporary, read);
  FOR_EACH_OF (destruction, ir_users(stack->memory)) {
    ir_before(destruction);
    temporary_build_release(temporary);
    ir_erase(destruction);
  }
  ir_erase(stack->memory);
}

bool stacks_index(const Forest *forest) {
  bool changed = false;
  FOR_EACH_OF (call, ir_all_instructions(forest->function)) {
    Stack stack = {call};
    if (!ir_block_of(call) || !ir_is(call, LLVMCall))
      continue;
    if (ir_has_tag(call, TAG_TEMPORARY) && find_value_stack(&stack) && find_loops(forest, &stack))
      index_values(forest, &stack);
    else if (operation_of(call) == ARRAY_STACK_CREATE && find_address_stack(&stack) &&
             find_loops(forest, &stack))
      index_addresses(forest, &stack);
    else
      continue;
    changed = true;
  }
  return changed;
}
