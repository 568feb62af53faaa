// Lowers a kernel for CPU threads: a gang is a thread, and its lanes are left to the vectoriser.
#include "back/lowering/cpu.h"

#include "back/atomics/threads.h"
#include "back/lowering/nests.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"
#include "middle/hooks.h"
#include "middle/memory.h"

#include <assert.h>
#include <stdalign.h>
#include <sys/param.h>

enum { LARGEST_ON_STACK = 64 << 10 };

static void share_among_gangs(const Nest *nest) {
  ir_before(nest->share);
  Value gang = build_gang_in(nest->gang_dimension), total = nest_total(nest);
  Value gangs = ir_select(nest_condition(nest), build_gangs_in(nest->gang_dimension), ir_int64(1));
  Value each = build_safe_division(LLVMUDiv, ir_add(total, ir_subtract(gangs, ir_int64(1))), gangs);
  Value first = ir_min(ir_multiply(gang, each), total), end = ir_min(ir_add(first, each), total);
  ptrdiff_t last = arrlen(nest->counters) - 1;
  if (last == 0) {
    nest_flatten(nest, 1, first, end, ir_int64(1), false);
    return;
  }
  // The innermost loop stays whole, but for the first and last of the rows that the gang touches.
  Value width = nest_trips(nest, last), first_row = build_safe_division(LLVMUDiv, first, width);
  Value end_row =
      build_safe_division(LLVMUDiv, ir_add(end, ir_subtract(width, ir_int64(1))), width);
  end_row = ir_select(ir_compare(LLVMIntSLT, first, end), end_row, first_row);
  Value row = nest_flatten(nest, last, first_row, end_row, ir_int64(1), false);
  ir_before(ir_first_after_phis(nest_header(nest, 0)));
  Value start = ir_multiply(row, width);
  loop_set_range(nest->counters[last], ir_max(ir_subtract(first, start), ir_int64(0)),
                 ir_min(ir_subtract(end, start), width), ir_int64(1));
}

// Spares the vectoriser its tests for overlap. Private memory is reused, so it rules this out.
static void declare_independence(const Nest *nest) {
  ptrdiff_t last = arrlen(nest->counters) - 1;
  Block *blocks = nest_body(nest, last);
  Access *accesses = memory_accesses(blocks);
  FOR_EACH (access, accesses)
    if (!access.address || (access.writes && memory_is_local(memory_base(access.address))))
      return;
  Metadata group = shim_distinct_node(ir_context, NULL);
  FOR_EACH (access, accesses)
    ir_set_tag(access.instruction, "llvm.access.group", group);
  loop_hint(nest->counters[last], "llvm.loop.parallel_accesses", group);
}

// Puts the identity in the place of a new number that is a NaN.
static void shield_from_nan(Value step, Value code) {
  Value which;
  LLVMGetMDNodeOperands(ir_get_tag(step, TAG_EXTREME), &which);
  Value number = LLVMGetOperand(step, (unsigned)LLVMConstIntGetZExtValue(which));
  Value test = ir_is(step, LLVMSelect) ? LLVMGetOperand(step, 0) : step;
  ir_before(test);
  Value identity = reduction_identity(code, LLVMTypeOf(number));
  LLVMRealPredicate order = reduction_operator(code) == REDUCTION_MAX ? LLVMRealOGT : LLVMRealOLT;
  Value safe = ir_select(LLVMBuildFCmp(ir_builder, order, number, identity, ""), number, identity);
  ir_replace_operand(test, number, safe);
  ir_replace_operand(step, number, safe);
  ir_set_tag(step, TAG_EXTREME, NULL);
}

// The steps of a reduction may be taken in any order. The vectoriser also wants a maximum to meet
// no NaN, which holds if it starts from the identity and all of its steps are known and shielded.
static void allow_reordering(Value fold) {
  Value *steps = NULL;
  Set *seen = NULL;
  bool is_extreme = ir_has_tag(fold, TAG_EXTREME);
  LLVMFastMathFlags flags = LLVMFastMathAllowReassoc;
  if (is_extreme)
    flags |= LLVMFastMathNoNaNs | LLVMFastMathNoSignedZeros;
  if (LLVMIsAInstruction(LLVMGetOperand(fold, FOLD_PART)))
    arrput(steps, LLVMGetOperand(fold, FOLD_PART));
  FOR_EACH (step, steps)
    FOR_EACH_OF (user, ir_users(step))
      if (intrinsic_of(user) == INTRINSIC_NONE && LLVMCanValueUseFastMathFlags(user) &&
          set_add(&seen, user)) {
        if (is_extreme && ir_has_tag(user, TAG_EXTREME))
          shield_from_nan(user, LLVMGetOperand(fold, FOLD_CODE));
        LLVMSetFastMathFlags(user, LLVMGetFastMathFlags(user) | flags);
        arrput(steps, user);
      }
}

static Value align_up(Value memory, unsigned alignment) {
  if (alignment <= alignof(max_align_t))
    return memory;
  Value address = ir_resize(memory, ir_i64);
  return ir_offset(memory, ir_and(ir_subtract(ir_int64(0), address), ir_int64(alignment - 1)));
}

static void place_on_stack(Value storage, int64_t bytes) {
  Value memory = ir_alloca(LLVMArrayType2(ir_i8, MAX(bytes, 1)));
  LLVMSetAlignment(memory, intrinsic_alignment(storage));
  FOR_EACH_OF (release, lowering_releases_of(storage))
    ir_erase(release);
  ir_replace(storage, memory);
}

static void place_on_heap(Value storage, Value bytes) {
  unsigned alignment = intrinsic_alignment(storage);
  bytes = ir_add(ir_max(bytes, ir_int64(0)), ir_int64(alignment));
  Value memory = ir_call_library("malloc", ir_pointer, IR_LIST(bytes));
  Value aligned = align_up(memory, alignment);
  FOR_EACH_OF (release, lowering_releases_of(storage)) {
    ir_before(release);
    ir_call_library("free", ir_void, IR_LIST(memory));
    ir_erase(release);
  }
  ir_replace(storage, aligned);
}

static void lower_storage(Value storage) {
  Value bytes = LLVMGetOperand(storage, STORAGE_BYTES);
  int64_t constant;
  ir_before(storage);
  if (ir_constant_of(bytes, &constant) && constant <= LARGEST_ON_STACK)
    place_on_stack(storage, constant);
  else
    place_on_heap(storage, bytes);
}

// The hints to the vectoriser come first: they start from the folds, and must still be able to tell
// private memory from the user's.
void lower_for_cpu(Lowering *lowering) {
  assert(!lowering->has_lanes && lowering_has_shares(lowering));
  lowering_take_one_lane(lowering);
  FOR_EACH_OF (fold, intrinsics_in(lowering->function, INTRINSIC_FOLD))
    allow_reordering(fold);
  FOR_EACH (nest, lowering->nests) {
    if (nest.is_innermost && nest.inside == SCOPE_LANE && nest_is_unconditional(&nest))
      declare_independence(&nest);
    if (nest.gang_dimension)
      share_among_gangs(&nest);
  }
  if (lowering->is_kernel && unit_hooks->may_tune)
    threads_spare_atomics(lowering);
  reductions_expand_arrays(lowering->function);
  reductions_lower(lowering);
  FOR_EACH_OF (storage, intrinsics_in(lowering->function, INTRINSIC_STORAGE))
    lower_storage(storage);
  lowering_finish(lowering);
}
