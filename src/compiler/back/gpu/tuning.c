// Small changes to a GPU's code that spare registers.
#include "back/gpu/tuning.h"

#include "back/lowering/nests.h"
#include "middle/loops/counting.h"

#include <sys/param.h>

enum { MOST_TRIPS = 128, MOST_UNROLLED = 4096, LARGEST_ARRAY = 1024, MOST_HELD_ADDRESSES = 16 };
enum { DEEPEST_COUNT = 10 }; // of the operations that a trip count is made of

// ---- Private arrays ----

static bool indexes_private_array(Value address) {
  Value base = memory_base(address);
  int64_t offset;
  return LLVMIsAAllocaInst(base) && variable_storage_type(base) &&
         ir_size_of(variable_storage_type(base)) <= LARGEST_ARRAY &&
         ir_split_offset(address, &offset) != base;
}

// Whether the value is a constant in each copy of the body, once the loops around are unrolled.
static bool follows_from_indices(const Loop *loop, Value value, int depth) {
  if (!LLVMIsAInstruction(value))
    return LLVMIsAConstant(value);
  for (const Loop *outer = loop->parent; outer; outer = outer->parent)
    if (loop_induction(outer, value))
      return true;
  if (!ir_is_pure(value) || ir_is(value, LLVMCall) || depth > DEEPEST_COUNT)
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!follows_from_indices(loop, operand, depth + 1))
      return false;
  return true;
}

// In instructions, with the loops inside; more than MOST_UNROLLED if it cannot be unrolled. A loop
// whose length follows from outer indices is taken to be half as long as the one around it.
static int64_t unrolled_size(const Loop *loop, int64_t outer_trips) {
  int64_t trips = (outer_trips + 1) / 2, size = arrlen(ir_instructions_of(loop->blocks));
  bool is_known = loop->trips && (ir_constant_of(loop->trips, &trips) ||
                                  (outer_trips && follows_from_indices(loop, loop->trips, 0)));
  if (!is_known || trips > MOST_TRIPS)
    return MOST_UNROLLED + 1;
  FOR_EACH (child, loop->children)
    size +=
        unrolled_size(child, MAX(trips, outer_trips)) - arrlen(ir_instructions_of(child->blocks));
  return loop->children && size > MOST_UNROLLED ? size : size * trips;
}

// Whether its index decides a subscript of a private array, or how a loop inside runs.
static bool index_matters(const Loop *loop) {
  Value *pending = NULL;
  Set *seen = NULL;
  FOR_EACH (induction, loop->inductions)
    arrput(pending, induction.phi);
  FOR_EACH (value, pending)
    FOR_EACH_OF (user, ir_users(value)) {
      if (ir_is(user, LLVMGetElementPtr) && indexes_private_array(user))
        return true;
      FOR_EACH (child, loop->children)
        if (ir_block_of(user) == child->header)
          return true;
      if (ir_is_pure(user) && loop_has(loop, user) && set_add(&seen, user))
        arrput(pending, user);
    }
  return false;
}

static bool is_worth_unrolling(const Loop *loop) {
  if (unrolled_size(loop, 0) > MOST_UNROLLED || (loop->children && !index_matters(loop)))
    return false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (access.address && indexes_private_array(access.address))
      return true;
  return false;
}

static bool has_hint(const Loop *loop) {
  return ir_has_tag(ir_terminator(loop->latch ? loop->latch : loop->header), "llvm.loop");
}

static void hint_loops(Loop **loops, bool is_in_unrolled) {
  FOR_EACH (loop, loops) {
    bool is_unrolled = !has_hint(loop) && (is_in_unrolled || is_worth_unrolling(loop));
    if (is_unrolled)
      latch_hint(loop->latch, "llvm.loop.unroll.full", NULL);
    hint_loops(loop->children, is_unrolled);
  }
}

void tuning_unroll_private_loops(Value function) {
  ir_run_passes(function, "loop-simplify");
  Forest *forest = forest_build(NULL, function);
  FOR_EACH (loop, forest->loops)
    if (!has_hint(loop))
      loop_count(loop);
  hint_loops(forest->roots, false);
  forest_free(forest);
}

// ---- Addresses ----

Value tuning_disguise(Value value) {
  Value cell = ir_alloca(LLVMTypeOf(value));
  LLVMSetVolatile(ir_store(value, cell), true);
  Value same = ir_load(LLVMTypeOf(value), cell);
  LLVMSetVolatile(same, true);
  return same;
}

static bool is_address_arithmetic(Value value) {
  return ir_is(value, LLVMGetElementPtr) ||
         (ir_is_integer(value) && (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)) &&
          shim_can_speculate(value));
}

// The copy starts from disguised numbers, or ptxas would merge it with the original. A disguised
// pointer would lose its address space.
static Value recompute(Value value, ValueMap **copies) {
  if (!LLVMIsAInstruction(value))
    return value;
  if (map_get(*copies, value))
    return map_get(*copies, value);
  Value copy = value;
  if (is_address_arithmetic(value)) {
    Value *operands = ir_operands(value);
    FOR_EACH (operand, operands)
      operands[operand_index] = recompute(operand, copies);
    copy = ir_clone_with(value, operands);
  } else if (!ir_is_pointer(value)) {
    copy = tuning_disguise(value);
  }
  map_put(copies, value, copy);
  return copy;
}

static bool is_also_read(Value address) {
  if (!ir_is(address, LLVMGetElementPtr))
    return false;
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMLoad))
      return true;
  return false;
}

void tuning_recompute_addresses(Value function) {
  FOR_EACH_OF (block, ir_blocks(function)) {
    Value *stores = NULL;
    ValueMap *copies = NULL;
    FOR_EACH_OF (store, ir_instructions(block))
      if (ir_is(store, LLVMStore) && is_also_read(ir_address_of(store)))
        arrput(stores, store);
    if (arrlen(stores) <= MOST_HELD_ADDRESSES)
      continue;
    FOR_EACH (store, stores) {
      ir_before(store);
      LLVMSetOperand(store, 1, recompute(ir_address_of(store), &copies));
    }
  }
}
