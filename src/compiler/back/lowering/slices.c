// Lets the gangs along the second dimension each take a slice of one row. middle/loops/rows.c says
// when that is right, and abi/kernel.h what the launch promises.
//
// After the row's last loop each gang leaves its parts of the reductions in scratch, and counts
// itself. The last to do so gathers the parts, one to a lane and so in a fixed order, and runs the
// rest of the row. The others end, as none has a second row. No gang waits for another.
//
// The last gang sees all that the others wrote, by the argument in kernel/reduce.c. This is built
// as if one lane ran it: redundancy.c then leaves the stores, the count and the fences to the
// leader, and puts a barrier between those and what the other lanes do before and after.
#include "back/lowering/slices.h"

#include "abi/kernel.h"
#include "abi/reduce.h"
#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"

#include <assert.h>

enum { ROW_DIMENSION = 1, SLICE_DIMENSION };

static bool is_own_part(const Nest *nest, Value fold) {
  Value part = LLVMGetOperand(fold, FOLD_PART);
  return ir_is(part, LLVMPHI) && ir_block_of(part) == nest_header(nest, 0);
}

// The launch must know all counts. The slices need scratch and the counters to themselves.
static bool may_cut(const Lowering *lowering) {
  Value function = lowering->function;
  if (arrlen(lowering->nests) < 2)
    return false;
  Value condition = LLVMGetOperand(lowering->nests[0].share, SHARE_MAY_SLICE);
  if (condition == ir_bool(false) || LLVMIsAInstruction(condition) ||
      intrinsics_in(function, INTRINSIC_STORAGE) || intrinsics_in(function, INTRINSIC_CONTRIBUTE))
    return false;
  FOR_EACH (nest, lowering->nests)
    if (LLVMIsAInstruction(nest_total(&nest)))
      return false;
  FOR_EACH_OF (fold, intrinsics_in(function, INTRINSIC_FOLD))
    if (!is_own_part(&arrlast(lowering->nests), fold))
      return false;
  return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == ir_void;
}

static bool has_effects_after(const Nest *rows, const Nest *last) {
  Block *rest = ir_blocks_from(nest_exit(last), nest_header(rows, arrlen(rows->counters) - 1));
  FOR_EACH_OF (instruction, ir_instructions_of(rest))
    if (shim_has_effects(instruction) && !ir_is_annotation(instruction))
      return true;
  return false;
}

static Value build_part_address(int64_t number, Value slice) {
  Value gang =
      ir_add(ir_multiply(slice, build_gangs_in(ROW_DIMENSION)), build_gang_in(ROW_DIMENSION));
  return ir_offset(
      build_header_field(CALL_SCRATCH),
      ir_add(build_bytes_of_parts(number), ir_multiply(gang, ir_int64(ACCORD_PART_BYTES))));
}

static Value identity_of(Value fold) {
  return reduction_identity(LLVMGetOperand(fold, FOLD_CODE), LLVMTypeOf(fold));
}

static void leave_part(Value fold, int64_t number) {
  Value part = intrinsic_build(INTRINSIC_FOLD, LLVMTypeOf(fold), intrinsic_token(fold),
                               LLVMGetOperand(fold, FOLD_CODE), identity_of(fold),
                               LLVMGetOperand(fold, FOLD_PART));
  ir_store(part, build_part_address(number, build_gang_in(SLICE_DIMENSION)));
}

static void end_unless_last(void) {
  Value number = ir_add(build_gang_in(ROW_DIMENSION), ir_int64(ACCORD_FIRST_PART_COUNTER));
  Value counter =
      ir_offset(build_header_field(CALL_COUNTERS), ir_multiply(number, ir_int64(sizeof(uint32_t))));
  ir_call_with("accord_fence", ir_void, NULL, 0);
  Value earlier = LLVMBuildAtomicRMW(ir_builder, LLVMAtomicRMWBinOpAdd, counter, ir_int32(1),
                                     LLVMAtomicOrderingMonotonic, false);
  Value arrived = ir_add(ir_widen(earlier, false), ir_int64(1));
  Value next = ir_begin_if(ir_compare(LLVMIntNE, arrived, build_gangs_in(SLICE_DIMENSION)));
  ir_end_with_return();
  ir_before(next);
  ir_store(ir_int32(0), counter);
  ir_call_with("accord_fence", ir_void, NULL, 0);
}

// A GPU does not serve a volatile load from a multiprocessor's own cache.
static Value gather_part(const Lowering *lowering, Value fold, int64_t number) {
  Value slice = ir_widen(lowering->thread, false);
  Value has_part = ir_compare(LLVMIntSLT, slice, build_gangs_in(SLICE_DIMENSION));
  Value part = ir_load(LLVMTypeOf(fold),
                       build_part_address(number, ir_select(has_part, slice, ir_int64(0))));
  LLVMSetVolatile(part, true);
  return ir_select(has_part, part, identity_of(fold));
}

// The folds then combine the gangs' parts in place of the lanes'.
static void join(Lowering *lowering, const Nest *last) {
  Value *folds = intrinsics_in(lowering->function, INTRINSIC_FOLD);
  Block unsliced = nest_exit(last);
  ir_before(ir_first_after_phis(unsliced));
  Value rest = ir_begin_if(ir_compare(LLVMIntNE, build_gangs_in(SLICE_DIMENSION), ir_int64(1)));
  FOR_EACH (fold, folds)
    leave_part(fold, fold_index);
  end_unless_last();
  Block sliced = LLVMGetInsertBlock(ir_builder);
  FOR_EACH (fold, folds) {
    Value part = ir_phi(ir_block_of(rest), LLVMTypeOf(fold));
    ir_at_end(sliced);
    ir_add_incoming(part, gather_part(lowering, fold, fold_index), sliced);
    ir_add_incoming(part, LLVMGetOperand(fold, FOLD_PART), unsliced);
    LLVMSetOperand(fold, FOLD_PART, part);
  }
  lowering->needs.parts = arrlen(folds);
}

void slices_cut(Lowering *lowering) {
  assert(!lowering_has_placed_storage(lowering) && !lowering->needs.parts);
  if (!may_cut(lowering))
    return;
  if (has_effects_after(&lowering->nests[0], &arrlast(lowering->nests)))
    join(lowering, &arrlast(lowering->nests));
  for (ptrdiff_t i = 1; i < arrlen(lowering->nests); i++)
    lowering->nests[i].gang_dimension = SLICE_DIMENSION;
  lowering->needs.flags |= ACCORD_KERNEL_SLICES;
}
