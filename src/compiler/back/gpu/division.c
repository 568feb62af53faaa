// Makes runs of double-precision divisions cheap on a GPU, with every result still correctly
// rounded.
//
// The GPU's own division works out a reciprocal each time, and branches to handle extreme operands,
// which keeps loads and arithmetic from overlapping. Here a run of code without side effects is
// computed with one reciprocal per divisor and no branch. If any operand was extreme, it is then
// computed again in the ordinary way.
//
// With r the correctly rounded 1/d, q = x * r corrected once by fused multiply-adds is the
// correctly rounded x / d (Markstein; Brisebarre, Muller and Raina), as long as nothing overflows
// or underflows. With x and d between 2^-400 and 2^400, the quotient and the remainder are far from
// both. Zeroes as divisors, denormals, infinities and NaNs all fall outside that range. A zero
// dividend gives a zero, whose sign is put right.
//
// A run may be computed twice because it writes nothing, so its loads give the same values again.
// The first time does no harm, even with wrong quotients: nothing in a run can trap but a load, and
// no load's address depends on a quotient. The first quotient that is wrong has right operands, so
// the test sees it. Whatever follows the run takes its values from the last computation.
//
// A quotient that only one arm of a choice needs is tested only if that arm is taken, since
// `d != 0 ? x / d : 0` has extreme operands all the time. The first choice that lets a wrong
// quotient through has a right condition, and so the test sees that too.
#include "back/gpu/division.h"

#include "back/gpu/tuning.h"

#include <assert.h>

enum { FEWEST_DIVISIONS = 4 };
// The high word of a double, and the bounds of the safe range as such words.
enum {
  FRACTION_BITS = 20,
  FRACTION_MASK = (1 << FRACTION_BITS) - 1,
  EXPONENT_BIAS = 1023,
  LOWEST = (EXPONENT_BIAS - 400) << FRACTION_BITS,
  HIGHEST = (EXPONENT_BIAS + 400) << FRACTION_BITS,
};

typedef struct Run {
  ValueMap *reciprocals;
  Value least, most; // of the operands' magnitudes
  Value has_extreme_arm;
} Run;

static Value fused(Value first, Value second, Value addend) {
  return ir_intrinsic("llvm.fma", ir_double, IR_LIST(first, second, addend));
}

static Value negated(Value value) {
  return LLVMBuildFNeg(ir_builder, value, "");
}

static Value word_of(Value value, int index) {
  Value words = LLVMBuildBitCast(ir_builder, value, LLVMVectorType(ir_i32, 2), "");
  return ir_element(words, index);
}

static Value unsigned_min(Value first, Value second) {
  return ir_intrinsic("llvm.umin", ir_i32, IR_LIST(first, second));
}

static void note_magnitude(Run *run, Value for_least, Value for_most) {
  run->least = unsigned_min(run->least, for_least);
  run->most = ir_intrinsic("llvm.umax", ir_i32, IR_LIST(run->most, for_most));
}

// Newton's method from the hardware's estimate. Its last step rounds correctly unless every bit of
// the divisor's significand is set, so such a divisor is noted as extreme.
static Value build_reciprocal(Run *run, Value divisor) {
  Value one = LLVMConstReal(ir_double, 1),
        magnitude = ir_and(word_of(divisor, 1), ir_int32(INT32_MAX));
  Value may_be_all_ones = ir_compare(LLVMIntEQ, word_of(divisor, 0), ir_int32(-1));
  may_be_all_ones =
      ir_and(may_be_all_ones, ir_compare(LLVMIntEQ, ir_and(magnitude, ir_int32(FRACTION_MASK)),
                                         ir_int32(FRACTION_MASK)));
  note_magnitude(run, ir_select(may_be_all_ones, ir_int32(0), magnitude), magnitude);
  if (LLVMIsAConstant(divisor))
    return LLVMBuildFDiv(ir_builder, one, divisor, "");
  Value estimate = ir_call("accord_estimate_reciprocal", ir_double, divisor);
  Value error = fused(negated(divisor), estimate, one);
  estimate = fused(estimate, fused(error, error, error), estimate);
  return fused(estimate, fused(negated(divisor), estimate, one), estimate);
}

static Value build_quotient(Run *run, Value dividend, Value divisor) {
  if (!map_get(run->reciprocals, divisor))
    map_put(&run->reciprocals, divisor, build_reciprocal(run, divisor));
  if (dividend == LLVMConstReal(ir_double, 1))
    return map_get(run->reciprocals, divisor);
  // Zero is common and harmless: less one, it wraps out of the way.
  Value magnitude = ir_or(ir_and(word_of(dividend, 1), ir_int32(INT32_MAX)),
                          unsigned_min(word_of(dividend, 0), ir_int32(1)));
  note_magnitude(run, ir_subtract(magnitude, ir_int32(1)), magnitude);
  Value reciprocal = map_get(run->reciprocals, divisor),
        first = LLVMBuildFMul(ir_builder, dividend, reciprocal, "");
  Value quotient = fused(fused(negated(divisor), first, dividend), reciprocal, first);
  return ir_intrinsic("llvm.copysign", ir_double, IR_LIST(quotient, first));
}

static Value build_is_extreme(const Run *run) {
  return ir_or(ir_compare(LLVMIntULT, run->least, ir_int32(LOWEST)),
               ir_compare(LLVMIntUGT, run->most, ir_int32(HIGHEST)));
}

static bool is_division(Value instruction) {
  return ir_is(instruction, LLVMFDiv) && LLVMTypeOf(instruction) == ir_double;
}

// The copy starts from disguised inputs. Otherwise it would share the first run's addresses and
// loads, which would then all be held in registers in case it is needed.
static ValueMap *clone_run(Value *instructions) {
  ValueMap *copies = NULL;
  Set *inside = NULL;
  FOR_EACH (instruction, instructions) {
    set_add(&inside, instruction);
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (LLVMIsAInstruction(operand) && !ir_is_pointer(operand) && set_add(&inside, operand))
        map_put(&copies, operand, tuning_disguise(operand));
  }
  FOR_EACH (instruction, instructions)
    ir_clone_among(&copies, instruction);
  return copies;
}

// The condition under which the value is needed, built at the end of its block.
static Value build_is_needed(Value value) {
  Value *users = ir_users(value);
  ir_at_end(ir_block_of(value));
  if (arrlen(users) != 1 || ir_block_of(users[0]) != ir_block_of(value) || !ir_is_pure(users[0]))
    return ir_bool(true);
  Value condition = ir_operand_if(users[0], LLVMSelect, 0);
  if (!condition || condition == value || LLVMTypeOf(condition) != ir_i1)
    return build_is_needed(users[0]);
  return ir_select(condition, ir_bool(LLVMGetOperand(users[0], 1) == value),
                   ir_bool(LLVMGetOperand(users[0], 2) == value));
}

static void rewrite_division(Run *run, Value division) {
  Block block = ir_block_of(division);
  Value is_needed = build_is_needed(division);
  Run apart = {NULL, ir_int32(-1), ir_int32(0)};
  ir_before(division);
  ir_replace(division, build_quotient(is_needed == ir_bool(true) ? run : &apart,
                                      LLVMGetOperand(division, 0), LLVMGetOperand(division, 1)));
  ir_at_end(block);
  Value is_extreme = ir_and(is_needed, build_is_extreme(&apart));
  run->has_extreme_arm = ir_or(run->has_extreme_arm, is_extreme);
}

static void rewrite_run(Value *instructions) {
  Value next = LLVMGetNextInstruction(arrlast(instructions));
  Block fast = ir_block_of(next);
  assert(ir_block_of(instructions[0]) == fast); // a terminator ends a run
  ir_before(next);
  ir_begin_if(LLVMGetPoison(ir_i1));
  ValueMap *copies = clone_run(instructions);
  FOR_EACH (instruction, instructions)
    ir_join_with_copy(instruction, map_get(copies, instruction), ir_block_of(next));
  Run run = {NULL, ir_int32(-1), ir_int32(0), ir_bool(false)};
  FOR_EACH (instruction, instructions)
    if (is_division(instruction))
      rewrite_division(&run, instruction);
  ir_at_end(fast);
  LLVMSetCondition(ir_terminator(fast), ir_or(run.has_extreme_arm, build_is_extreme(&run)));
}

// A wrong quotient must not be able to do harm before it is replaced, as it could in an address.
static bool may_repeat(Value instruction, Set **tainted) {
  bool is_tainted = is_division(instruction);
  FOR_EACH_OF (operand, ir_operands(instruction))
    is_tainted |= set_has(*tainted, operand);
  if (is_tainted)
    set_add(tainted, instruction);
  if (ir_is(instruction, LLVMLoad))
    return !is_tainted && !shim_has_effects(instruction);
  return ir_is_pure(instruction) && shim_can_speculate(instruction);
}

void divisions_speed_up(Value function) {
  Value *run = NULL;
  Set *tainted = NULL;
  int divisions = 0;
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (may_repeat(instruction, &tainted)) {
      divisions += is_division(instruction);
      arrput(run, instruction);
      continue;
    }
    if (divisions >= FEWEST_DIVISIONS)
      rewrite_run(run);
    arrfree(run);
    hmfree(tainted);
    divisions = 0;
  }
}
