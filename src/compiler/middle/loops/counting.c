// Recognises counted loops, and rewrites them to run a counter from 0 to their trip count.
#include "middle/loops/loops.h"

#include "abi/abi.h"
#include "middle/intrinsics.h"
#include "middle/loops/trips.h"

typedef struct Shift {
  const Loop *loop;
  bool promised, failed;
  Value amount; // 64 bits
  bool may_wrap, is_narrowed;
} Shift;

static void add_scaled(void *context, Value index, int64_t scale) {
  Shift *shift = context;
  shift->failed |= !loop_make_invariant(shift->loop, index, shift->promised);
  ir_at_end(shift->loop->preheader);
  if (!shift->failed)
    shift->amount = ir_add(shift->amount, ir_multiply(ir_resize(index, ir_i64), ir_int64(scale)));
}

// The header phi that the value is an invariant distance from, or null.
static Value root_phi(const Loop *loop, Value value, int depth) {
  if (!loop_has(loop, value) || depth > 8)
    return NULL;
  if (ir_is(value, LLVMPHI))
    return ir_block_of(value) == loop->header ? value : NULL;
  Value first = ir_is_integer_cast(value) || ir_is(value, LLVMGetElementPtr) ||
                        ir_is(value, LLVMAdd) || ir_is(value, LLVMSub)
                    ? root_phi(loop, LLVMGetOperand(value, 0), depth + 1)
                    : NULL;
  return first || !ir_is(value, LLVMAdd) ? first
                                         : root_phi(loop, LLVMGetOperand(value, 1), depth + 1);
}

bool loop_keeps_sign(Value operation) {
  if (ir_is(operation, LLVMZExt))
    return false;
  // A Fortran program must not overflow, though flang marks only some operations so.
  if (unit_is_fortran() || ir_is(operation, LLVMSExt))
    return true;
  return ir_is(operation, LLVMTrunc) ? shim_has_no_signed_wrap(operation) : LLVMGetNSW(operation);
}

static void measure_shift(Shift *shift, Value value, Value phi) {
  while (value != phi && !shift->failed) {
    int side = ir_is(value, LLVMAdd) && root_phi(shift->loop, LLVMGetOperand(value, 0), 0) != phi;
    shift->is_narrowed |= ir_width_of(value) < ir_width_of(phi);
    shift->failed |= shift->is_narrowed;
    if (ir_is(value, LLVMGetElementPtr)) {
      int64_t constant = shim_element_offsets(value, add_scaled, shift);
      add_scaled(shift, ir_int64(constant), 1);
    } else if (ir_is_integer_cast(value)) {
      shift->may_wrap |= !loop_keeps_sign(value);
    } else {
      add_scaled(shift, LLVMGetOperand(value, !side), ir_is(value, LLVMSub) ? -1 : 1);
      shift->may_wrap |= !loop_keeps_sign(value);
    }
    value = LLVMGetOperand(value, side);
  }
}

// Whether the loop does nothing with a number but advance it. Such a tally is a sum: each lane must
// count its own iterations, not all of them.
static bool is_tally(const Loop *loop, Value value, Value phi) {
  FOR_EACH_OF (user, ir_users(value))
    if (user != phi && loop_has(loop, user) &&
        (root_phi(loop, user, 0) != phi || !is_tally(loop, user, phi)))
      return false;
  return ir_is_integer(value);
}

static void find_induction(Loop *loop, Value phi, bool promised) {
  Value next = ir_incoming(phi, loop->latch);
  if ((!ir_is_integer(phi) && !ir_is_pointer(phi)) || ir_width_of(phi) > 64 ||
      root_phi(loop, next, 0) != phi || is_tally(loop, phi, phi))
    return;
  Shift shift = {loop, promised, .amount = ir_int64(0)};
  measure_shift(&shift, next, phi);
  if (shift.failed)
    return;
  ir_at_end(loop->preheader);
  Value step =
      shift.may_wrap ? ir_resize(ir_resize(shift.amount, LLVMTypeOf(phi)), ir_i64) : shift.amount;
  arrput(loop->inductions,
         ((Induction){phi, ir_incoming(phi, loop->preheader), step, !shift.may_wrap}));
}

static LoopTest read_test(const Loop *loop) {
  static const LLVMIntPredicate negated[] = {LLVMIntNE,  LLVMIntEQ,  LLVMIntULE, LLVMIntULT,
                                             LLVMIntUGE, LLVMIntUGT, LLVMIntSLE, LLVMIntSLT,
                                             LLVMIntSGE, LLVMIntSGT};
  static const LLVMIntPredicate swapped[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntULT, LLVMIntULE,
                                             LLVMIntUGT, LLVMIntUGE, LLVMIntSLT, LLVMIntSLE,
                                             LLVMIntSGT, LLVMIntSGE};
  Value branch = ir_terminator(loop->header);
  Value compare =
      ir_is(branch, LLVMBr) && LLVMIsConditional(branch) ? LLVMGetCondition(branch) : NULL;
  bool inverted = compare && LLVMGetSuccessor(branch, 0) == loop->exit;
  for (; ir_is(compare, LLVMXor) && LLVMGetOperand(compare, 1) == ir_bool(true);
       inverted = !inverted)
    compare = LLVMGetOperand(compare, 0);
  if (!ir_is(compare, LLVMICmp))
    return (LoopTest){0};
  LoopTest test = {LLVMGetICmpPredicate(compare), LLVMGetOperand(compare, 0),
                   LLVMGetOperand(compare, 1)};
  if (inverted)
    test.predicate = negated[test.predicate - LLVMIntEQ];
  if (!root_phi(loop, test.index, 0))
    test = (LoopTest){swapped[test.predicate - LLVMIntEQ], test.bound, test.index};
  return test;
}

static const char *count(Loop *loop) {
  if (!loop->preheader || !loop->latch)
    return "it has no single start";
  // Unless its directive says `seq`, the standard wants of a loop that its index moves steadily
  // towards its bound, and that its trip count can be worked out before it (3.3, section 2.9).
  bool promised = loop->directive && !directive_find(loop->directive, CLAUSE_SEQ, ACCORD_ON_GPU);
  LoopTest test = loop->exit ? read_test(loop) : (LoopTest){0};
  Value index = test.index ? root_phi(loop, test.index, 0) : NULL;
  FOR_EACH_OF (phi, ir_phis(loop->header))
    find_induction(loop, phi, promised && phi == index);
  if (!loop->exit)
    return "it can be left from within its body";
  FOR_EACH_OF (instruction, ir_instructions(loop->header))
    if (shim_has_effects(instruction) && !ir_is_annotation(instruction))
      return "its condition has side effects";
  if (!index || !loop_induction(loop, index))
    return "its condition does not compare an index that advances by a fixed step";
  Shift shift = {loop, promised, .amount = ir_int64(0)};
  measure_shift(&shift, test.index, index);
  if (shift.is_narrowed)
    return "its index may wrap round";
  if (shift.failed || !loop_make_invariant(loop, test.bound, promised)) {
    loop->cure = "if it does not, copy the bound to a local variable";
    return "its bound may change while it runs";
  }
  return trips_build(loop, test, &loop->inductions[loop_induction(loop, index) - loop->inductions],
                     promised);
}

void loop_count(Loop *loop) {
  loop->cure = "give it an index, a fixed bound and a fixed step";
  loop->uncounted = count(loop);
}

static Value value_at(const Induction *induction, Value iteration, bool in_range) {
  Value advance = ir_multiply(iteration, induction->step);
  if (ir_is_pointer(induction->phi))
    return ir_offset(induction->start, advance);
  Value wide = ir_add(ir_widen(induction->start, induction->is_signed), advance);
  Value value = ir_resize(wide, LLVMTypeOf(induction->phi));
  if (value != wide && LLVMIsAInstruction(value) && induction->is_signed && in_range)
    shim_set_no_signed_wrap(value);
  return value;
}

// What the header computes is computed again after the loop, for those who use it there.
static void recompute_at_exit(const Loop *loop) {
  ValueMap *copies = NULL;
  Value position = ir_first_after_phis(loop->exit);
  FOR_EACH_OF (value, ir_instructions(loop->header)) {
    const Induction *induction = loop_induction(loop, value);
    if ((ir_is(value, LLVMPHI) && !induction) ||
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVoidTypeKind)
      continue;
    ir_before(position);
    Value copy = induction ? value_at(induction, loop->trips, false) : ir_clone(value);
    FOR_EACH_OF (operand, induction ? NULL : ir_operands(copy))
      if (map_get(copies, operand))
        LLVMSetOperand(copy, operand_index, map_get(copies, operand));
    map_put(&copies, value, copy);
    FOR_EACH_OF (user, ir_users(value))
      if (!loop_has(loop, user))
        ir_replace_operand(user, value, copy);
  }
}

void loop_make_canonical(Loop *loop) {
  FOR_EACH_OF (phi, ir_phis(loop->exit))
    ir_replace(phi, LLVMGetIncomingValue(phi, 0));
  recompute_at_exit(loop);
  Value branch = ir_terminator(loop->header), position = ir_first_after_phis(loop->header);
  loop->counter = ir_phi(loop->header, ir_i64);
  ir_at_end(loop->latch);
  ir_add_incoming(loop->counter, ir_int64(0), loop->preheader);
  ir_add_incoming(loop->counter, LLVMBuildNSWAdd(ir_builder, loop->counter, ir_int64(1), ""),
                  loop->latch);
  ir_before(position);
  FOR_EACH (induction, loop->inductions) {
    // The start may have been rewritten with an enclosing loop.
    induction.start = ir_incoming(induction.phi, loop->preheader);
    LLVMReplaceAllUsesWith(induction.phi, value_at(&induction, loop->counter, true));
  }
  ir_before(branch);
  Block body = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop->exit);
  LLVMSetCondition(branch, LLVMBuildICmp(ir_builder, LLVMIntSLT, loop->counter, loop->trips, ""));
  LLVMSetSuccessor(branch, 0, body);
  LLVMSetSuccessor(branch, 1, loop->exit);
  FOR_EACH (induction, loop->inductions)
    ir_erase(induction.phi);
}
