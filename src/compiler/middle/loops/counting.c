// Recognises counted loops.
//
// An induction variable is a phi of the header whose next value is itself plus invariant amounts,
// on a path with no other phi and no narrower type. So it advances by the same step in every
// iteration, modulo its width, and exactly if no operation on the path may wrap.
//
// A loop is counted if its only way out is the header's test, the header has no effects, and the
// test compares an induction variable, give or take invariant amounts, with an invariant bound.
// Then nothing that the body does can change how often it runs, short of stopping the program, and
// the test need not be run to find that out. trips.c does the arithmetic.
//
// Unless its directive says `seq`, the standard wants of a loop that its index moves steadily
// towards its bound, and that its trip count can be worked out before it (3.3, section 2.9). Such a
// loop is `promised`, and its bound and the step of its index may be read from memory that it seems
// to write.
#include "middle/loops/counting.h"

#include "middle/loops/conditions.h"
#include "middle/loops/invariants.h"
#include "middle/loops/trips.h"

#include <assert.h>

enum { LONGEST_PATH = 8 }; // of operations from a phi

// How far a value lies from a phi of the header.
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
  if (!loop_has(loop, value) || depth > LONGEST_PATH)
    return NULL;
  if (ir_is(value, LLVMPHI) && ir_block_of(value) == loop->header)
    return value;
  if (!ir_is_integer_cast(value) && !ir_is(value, LLVMGetElementPtr) && !ir_is(value, LLVMAdd) &&
      !ir_is(value, LLVMSub))
    return NULL;
  Value first = root_phi(loop, LLVMGetOperand(value, 0), depth + 1);
  if (first || !ir_is(value, LLVMAdd))
    return first;
  return root_phi(loop, LLVMGetOperand(value, 1), depth + 1);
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
  // A step that wraps is read as a signed number of the variable's width, so 255 may be -1.
  Value step = shift.amount;
  if (shift.may_wrap)
    step = ir_resize(ir_resize(step, LLVMTypeOf(phi)), ir_i64);
  arrput(loop->inductions,
         ((Induction){phi, ir_incoming(phi, loop->preheader), step, !shift.may_wrap}));
}

// It has no index unless the loop ends on a comparison of integers or addresses.
static LoopTest read_test(const Loop *loop) {
  Value branch = ir_terminator(loop->header), compare = condition_of_branch(branch);
  if (!loop->exit || !compare)
    return (LoopTest){0};
  bool inverted = LLVMGetSuccessor(branch, 0) == loop->exit;
  for (; condition_is_negation(compare); inverted = !inverted)
    compare = LLVMGetOperand(compare, 0);
  if (!ir_is(compare, LLVMICmp))
    return (LoopTest){0};
  LoopTest test = {LLVMGetICmpPredicate(compare), LLVMGetOperand(compare, 0),
                   LLVMGetOperand(compare, 1)};
  if (inverted)
    test.predicate = predicate_negated(test.predicate);
  if (!root_phi(loop, test.index, 0))
    test = (LoopTest){predicate_swapped(test.predicate), test.bound, test.index};
  return test;
}

static bool header_has_effects(const Loop *loop) {
  FOR_EACH_OF (instruction, ir_instructions(loop->header))
    if (shim_has_effects(instruction) && !ir_is_annotation(instruction))
      return true;
  return false;
}

static const char *count(Loop *loop) {
  if (!loop->preheader || !loop->latch)
    return "it has no single start";
  bool promised = loop_has_parallel_directive(loop);
  LoopTest test = read_test(loop);
  Value index = root_phi(loop, test.index, 0);
  FOR_EACH_OF (phi, ir_phis(loop->header))
    find_induction(loop, phi, promised && phi == index);
  if (!loop->exit)
    return "it can be left from within its body";
  if (header_has_effects(loop))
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
  assert(!loop->trips && !loop->uncounted);
  loop->cure = "give it an index, a fixed bound and a fixed step";
  loop->uncounted = count(loop);
  assert(loop->uncounted || (loop->trips && !loop_has(loop, loop->trips)));
}

void forest_count_loops(const Forest *forest) {
  FOR_EACH (loop, forest->loops)
    loop_count(loop);
}

Forest *forest_build_counted(const Region *region, Value function) {
  Forest *forest = forest_build(region, function);
  forest_count_loops(forest);
  return forest;
}
