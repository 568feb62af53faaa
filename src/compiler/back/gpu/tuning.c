// Small changes to a GPU's code that spare registers.
#include "back/gpu/tuning.h"

#include "back/lowering/nests.h"
#include "middle/loops/loops.h"

enum { MOST_TRIPS = 128, MOST_UNROLLED = 4096, LARGEST_ARRAY = 1024, MOST_HELD_ADDRESSES = 16 };

// ---- Private arrays ----

static bool indexes_private_array(Value address) {
  Value base = memory_base(address);
  int64_t offset;
  return LLVMIsAAllocaInst(base) && variable_storage_type(base) &&
         ir_size_of(variable_storage_type(base)) <= LARGEST_ARRAY &&
         ir_split_offset(address, &offset) != base;
}

static bool is_worth_unrolling(const Loop *loop) {
  int64_t trips;
  if (!loop->trips || !ir_constant_of(loop->trips, &trips) || trips > MOST_TRIPS ||
      trips * arrlen(ir_instructions_of(loop->blocks)) > MOST_UNROLLED)
    return false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks))
    if (access.address && indexes_private_array(access.address))
      return true;
  return false;
}

static bool has_hint(const Loop *loop) {
  return ir_has_tag(ir_terminator(loop->latch ? loop->latch : loop->header), "llvm.loop");
}

void tuning_unroll_private_loops(Value function) {
  ir_run_passes(function, "loop-simplify");
  Forest *forest = forest_build(NULL, function);
  FOR_EACH (loop, forest->loops) {
    if (loop->children || has_hint(loop))
      continue;
    loop_count(loop);
    if (is_worth_unrolling(loop))
      latch_hint(loop->latch, "llvm.loop.unroll.full", NULL);
  }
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
