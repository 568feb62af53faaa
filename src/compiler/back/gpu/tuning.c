// Small changes to a kernel that let LLVM's optimiser do better with it.
#include "back/gpu/tuning.h"

#include "back/lowering/nests.h"
#include "middle/intrinsics.h"
#include "middle/loops/loops.h"

enum {
  DEEPEST_SUBSCRIPT = 8,
  MOST_TRIPS = 128,
  MOST_UNROLLED = 4096,
  LARGEST_ARRAY = 1024,
  MOST_WRITES = 200,
  MOST_HELD_ADDRESSES = 16
};

static bool is_exact_arithmetic(Value value) {
  return (ir_is(value, LLVMAdd) || ir_is(value, LLVMSub) || ir_is(value, LLVMMul)) &&
         LLVMGetNSW(value);
}

static bool is_exact_truncation(Value value) {
  return ir_is(value, LLVMTrunc) && shim_has_no_signed_wrap(value) &&
         LLVMTypeOf(LLVMGetOperand(value, 0)) == ir_i64;
}

static bool rests_on_counter(Value value, int depth) {
  return is_exact_truncation(value) || (is_exact_arithmetic(value) && depth < DEEPEST_SUBSCRIPT &&
                                        (rests_on_counter(LLVMGetOperand(value, 0), depth + 1) ||
                                         rests_on_counter(LLVMGetOperand(value, 1), depth + 1)));
}

static Value widen(Value value, int depth) {
  if (is_exact_truncation(value))
    return LLVMGetOperand(value, 0);
  if (!rests_on_counter(value, depth))
    return ir_resize(value, ir_i64);
  Value first = widen(LLVMGetOperand(value, 0), depth + 1),
        second = widen(LLVMGetOperand(value, 1), depth + 1);
  Value wide = LLVMBuildBinOp(ir_builder, LLVMGetInstructionOpcode(value), first, second, "");
  if (LLVMIsAInstruction(wide))
    LLVMSetNSW(wide, true);
  return wide;
}

void tuning_widen_subscripts(Value function, bool through_arithmetic) {
  FOR_EACH_OF (extension, ir_all_instructions(function)) {
    Value narrow = ir_is(extension, LLVMSExt) && LLVMTypeOf(extension) == ir_i64
                       ? LLVMGetOperand(extension, 0)
                       : NULL;
    if (!narrow || !rests_on_counter(narrow, through_arithmetic ? 0 : DEEPEST_SUBSCRIPT))
      continue;
    ir_before(extension);
    ir_replace(extension, widen(narrow, 0));
  }
}

static bool indexes_private_array(const Loop *loop) {
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    int64_t offset;
    Type type = access.address ? variable_storage_type(memory_base(access.address)) : NULL;
    if (type && LLVMIsAAllocaInst(memory_base(access.address)) &&
        ir_size_of(type) <= LARGEST_ARRAY &&
        ir_split_offset(access.address, &offset) != memory_base(access.address))
      return true;
  }
  return false;
}

void tuning_unroll_private_loops(Value function) {
  ir_run_passes(function, "loop-simplify");
  Forest *forest = forest_build(NULL, function);
  FOR_EACH (loop, forest->loops) {
    int64_t trips;
    if (loop->children ||
        ir_has_tag(ir_terminator(loop->latch ? loop->latch : loop->header), "llvm.loop"))
      continue;
    loop_count(loop);
    if (loop->trips && ir_constant_of(loop->trips, &trips) && trips <= MOST_TRIPS &&
        trips * arrlen(ir_instructions_of(loop->blocks)) <= MOST_UNROLLED &&
        indexes_private_array(loop))
      latch_hint(loop->latch, "llvm.loop.unroll.full", NULL);
  }
  forest_free(forest);
}

// The region's captures, as the kernel's own arguments hold them.
static Region view_from_kernel(const Kernel *kernel, Value function) {
  Region view = {0};
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    const Capture *capture = region_capture_of(kernel->region, LLVMGetOperand(kernel->call, i));
    if (!capture)
      continue;
    arrput(view.captures, *capture);
    arrlast(view.captures).value.parameter = LLVMGetParam(function, i);
  }
  return view;
}

static bool may_overwrite(const Region *region, const Access *write, const Access *read) {
  // The gangs' results are written when all have done, and to a variable of their own.
  if (ir_has_tag(write->instruction, TAG_ONCE) && LLVMIsAArgument(write->address))
    return memory_base(read->address) == write->address;
  return memory_may_overlap(region, write, read);
}

void tuning_mark_read_only(const Kernel *kernel, Value function) {
  Region view = view_from_kernel(kernel, function);
  Access *accesses = memory_accesses(ir_blocks(function)), *writes = NULL;
  FOR_EACH (access, accesses)
    if (access.writes)
      arrput(writes, access);
  if (arrlen(writes) > MOST_WRITES)
    return;
  FOR_EACH (read, accesses) {
    if (!ir_is(read.instruction, LLVMLoad) || shim_has_effects(read.instruction))
      continue;
    Value base = memory_base(read.address);
    bool is_fixed =
        LLVMIsAArgument(base) || (ir_is(base, LLVMLoad) && ir_has_tag(base, "invariant.load"));
    FOR_EACH (write, writes)
      is_fixed = is_fixed && !may_overwrite(&view, &write, &read);
    if (is_fixed)
      ir_tag(read.instruction, "invariant.load", NULL);
  }
}

Value tuning_disguise(Value value) {
  Value cell = ir_alloca(LLVMTypeOf(value));
  LLVMSetVolatile(ir_store(value, cell), true);
  Value same = ir_load(LLVMTypeOf(value), cell);
  LLVMSetVolatile(same, true);
  return same;
}

static Value recompute(Value value, ValueMap **copies) {
  if (!LLVMIsAInstruction(value) || map_get(*copies, value))
    return LLVMIsAInstruction(value) ? map_get(*copies, value) : value;
  bool is_arithmetic =
      ir_is(value, LLVMGetElementPtr) ||
      (ir_is_integer(value) && (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)) &&
       shim_can_speculate(value));
  Value *operands = is_arithmetic ? ir_operands(value) : NULL;
  FOR_EACH (operand, operands)
    operands[operand_index] = recompute(operand, copies);
  Value copy = is_arithmetic          ? ir_clone(value)
               : ir_is_pointer(value) ? value
                                      : tuning_disguise(value);
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  map_put(copies, value, copy);
  return copy;
}

static bool is_also_read(Value address) {
  FOR_EACH_OF (user, ir_is(address, LLVMGetElementPtr) ? ir_users(address) : NULL)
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

static bool hoist(Value value, Value position, Set **above) {
  if (!LLVMIsAInstruction(value) || ir_block_of(value) != ir_block_of(position) ||
      set_has(*above, value))
    return true;
  if (value == position ||
      !(ir_is(value, LLVMLoad) ? ir_has_tag(value, "invariant.load") : ir_is_pure(value)))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!hoist(operand, position, above))
      return false;
  shim_move_before(value, position);
  return set_add(above, value);
}

void tuning_issue_loads_first(Value function) {
  FOR_EACH_OF (block, ir_blocks(function)) {
    Value first_load = NULL, position = NULL;
    Set *above = NULL;
    FOR_EACH_OF (instruction, ir_instructions(block)) {
      bool is_free = ir_is(instruction, LLVMLoad) && ir_has_tag(instruction, "invariant.load");
      if (ir_is(instruction, LLVMCall) && !ir_is_pure(instruction))
        break;
      if (!position && first_load &&
          (ir_is(instruction, LLVMStore) || LLVMCanValueUseFastMathFlags(instruction)))
        position = instruction;
      first_load = is_free && !first_load ? instruction : first_load;
      if (!position)
        set_add(&above, instruction);
      else if (is_free)
        hoist(instruction, position, &above);
    }
  }
}
