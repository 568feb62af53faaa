// Turns a region's copies and short-lived allocations into private storage.
#include "middle/kernels/storage.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"
#include "middle/memory.h"

static bool is_written(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (memory_user_writes(user, memory))
      return true;
  return false;
}

static void make_copy(Value copy) {
  Value source = LLVMGetOperand(copy, 0), bytes = LLVMGetOperand(copy, 1);
  ir_before(copy);
  Value own = intrinsic_build(INTRINSIC_STORAGE, ir_pointer, NO_LOOP, bytes);
  intrinsic_raise_alignment(own, intrinsic_alignment(copy));
  ir_copy(own, source, bytes);
  ir_replace(copy, own);
}

static void share_source(Value copy) {
  FOR_EACH_OF (user, memory_users(copy))
    if (intrinsic_of(user) == INTRINSIC_RELEASE)
      ir_erase(user);
  ir_replace(copy, LLVMGetOperand(copy, 0));
}

// Makes firstprivate copies. Gangs that write none share the one that the runtime has made.
static void resolve_copies(Value function) {
  FOR_EACH_OF (copy, intrinsics_in(function, INTRINSIC_COPY_OF))
    if (is_written(copy))
      make_copy(copy);
    else
      share_source(copy);
}

// The way that a branch takes if the memory has been allocated, or null.
static Block way_if_allocated(Value branch, Value memory) {
  Value test = condition_of_branch(branch);
  if (!ir_is(test, LLVMICmp))
    return NULL;
  Value address = LLVMGetOperand(test, 0);
  if (ir_is(address, LLVMPtrToInt))
    address = LLVMGetOperand(address, 0);
  if (address != memory || !LLVMIsNull(LLVMGetOperand(test, 1)) ||
      predicate_is_ordered(LLVMGetICmpPredicate(test)))
    return NULL;
  return LLVMGetSuccessor(branch, LLVMGetICmpPredicate(test) == LLVMIntEQ);
}

// Whether it is freed on every way to the end of the region, or round to its next allocation.
static bool is_always_freed(Value memory) {
  Set *done = NULL;
  FOR_EACH_OF (user, ir_users(memory))
    if (call_has(user, CALLEE_FREES))
      set_add(&done, ir_block_of(user));
  Block *pending = NULL;
  arrput(pending, ir_block_of(memory));
  FOR_EACH (block, pending) {
    if (!set_add(&done, block))
      continue;
    Value branch = ir_terminator(block);
    Block only = way_if_allocated(branch, memory);
    FOR_EACH_OF (next, ir_successors(block)) {
      if (only && next != only)
        continue;
      if (next == ir_block_of(memory))
        return false;
      arrput(pending, next);
    }
    if (ir_is(branch, LLVMRet))
      return false;
  }
  return true;
}

// Memory that is allocated and freed on the spot is private storage.
static void resolve_temporaries(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function)) {
    if (!ir_block_of(call) || !call_has(call, CALLEE_FREES))
      continue;
    Value memory = LLVMGetOperand(call, 0);
    if (!call_has(memory, CALLEE_ALLOCATES) || !is_always_freed(memory))
      continue;
    ir_before(memory);
    Value storage =
        intrinsic_build(INTRINSIC_STORAGE, ir_pointer, NO_LOOP, LLVMGetOperand(memory, 0));
    ir_replace(memory, storage);
    FOR_EACH_OF (user, ir_users(storage))
      if (call_has(user, CALLEE_FREES)) {
        ir_before(user);
        intrinsic_build(INTRINSIC_RELEASE, ir_void, storage);
        ir_erase(user);
      }
  }
}

void storage_resolve(Value function) {
  resolve_copies(function);
  resolve_temporaries(function);
}
