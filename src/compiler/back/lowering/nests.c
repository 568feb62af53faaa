// Reshapes the canonical loops of a nest.
#include "back/lowering/nests.h"

#include <assert.h>
#include <string.h>

Value nest_total(const Nest *nest) {
  return LLVMGetOperand(nest->share, SHARE_TOTAL);
}

Value nest_condition(const Nest *nest) {
  return LLVMGetOperand(nest->share, SHARE_CONDITION);
}

bool nest_is_unconditional(const Nest *nest) {
  return nest_condition(nest) == ir_bool(true);
}

Block nest_header(const Nest *nest, ptrdiff_t loop) {
  return ir_block_of(nest->counters[loop]);
}

Block *nest_body(const Nest *nest, ptrdiff_t loop) {
  Block header = nest_header(nest, loop);
  return ir_blocks_from(LLVMGetSuccessor(ir_terminator(header), 0), header);
}

Block nest_exit(const Nest *nest) {
  return LLVMGetSuccessor(ir_terminator(nest_header(nest, 0)), 1);
}

Block *nest_blocks(const Nest *nest) {
  return ir_blocks_from(nest_header(nest, 0), nest_exit(nest));
}

bool nest_has(const Nest *nest, Value value) {
  if (!LLVMIsAInstruction(value))
    return false;
  FOR_EACH_OF (block, nest_blocks(nest))
    if (block == ir_block_of(value))
      return true;
  return false;
}

static Value test_of(Value counter) {
  Value test = LLVMGetCondition(ir_terminator(ir_block_of(counter)));
  assert(ir_is(test, LLVMICmp) && LLVMGetOperand(test, 0) == counter);
  return test;
}

Value nest_trips(const Nest *nest, ptrdiff_t loop) {
  return LLVMGetOperand(test_of(nest->counters[loop]), 1);
}

static bool comes_increased(Value counter, unsigned side) {
  Value next = LLVMGetIncomingValue(counter, side);
  return ir_is(next, LLVMAdd) && LLVMGetOperand(next, 0) == counter;
}

// The preheader comes first among a counter's sources, but cutting out the kernel may reorder them.
static unsigned latch_side(Value counter) {
  assert(LLVMCountIncoming(counter) == 2);
  if (comes_increased(counter, 1))
    return 1;
  assert(comes_increased(counter, 0));
  return 0;
}

Block nest_latch(const Nest *nest, ptrdiff_t loop) {
  return LLVMGetIncomingBlock(nest->counters[loop], latch_side(nest->counters[loop]));
}

Block nest_preheader(const Nest *nest) {
  return LLVMGetIncomingBlock(nest->counters[0], !latch_side(nest->counters[0]));
}

void loop_set_range(Value counter, Value first, Value end, Value step) {
  unsigned latch = latch_side(counter);
  LLVMSetOperand(LLVMGetIncomingValue(counter, latch), 1, step);
  LLVMSetOperand(counter, !latch, first);
  LLVMSetOperand(test_of(counter), 1, end);
}

static void run_once(Value counter) {
  loop_set_range(counter, ir_int64(0), ir_int64(1), ir_int64(1));
}

// Gives the body another value for the counter, which goes on steering the loop.
static void replace_in_body(Value counter, Value *users, Value index) {
  Value test = test_of(counter), next = LLVMGetIncomingValue(counter, latch_side(counter));
  FOR_EACH (user, users)
    if (user != test && user != next)
      ir_replace_operand(user, counter, index);
}

static Value hide(Value value) {
  Value hidden = ir_call("accord_hide", ir_i64, value);
  shim_set_memory_effects(hidden, false);
  return hidden;
}

// The reciprocal 2^63 / divisor + 1 gives the quotient, or for huge numbers one more. If LLVM saw
// how the kernel came by it, it might do that division again in 128 bits, which a GPU cannot.
static Value divide_by_reciprocal(Value dividend, Value divisor, Value reciprocal) {
  if (LLVMIsAInstruction(reciprocal))
    reciprocal = hide(reciprocal);
  Type wide = LLVMInt128TypeInContext(ir_context);
  Value product = ir_multiply(LLVMBuildZExt(ir_builder, ir_add(dividend, dividend), wide, ""),
                              LLVMBuildZExt(ir_builder, reciprocal, wide, ""));
  Value quotient =
      ir_resize(LLVMBuildLShr(ir_builder, product, LLVMConstInt(wide, 64, false), ""), ir_i64);
  Value is_over =
      ir_compare(LLVMIntSLT, ir_subtract(dividend, ir_multiply(quotient, divisor)), ir_int64(0));
  return ir_add(quotient, ir_resize(is_over, ir_i64));
}

static Value divide_by_trips(const Nest *nest, ptrdiff_t loop, Value dividend, bool by_reciprocal) {
  Value trips = nest_trips(nest, loop);
  if (!by_reciprocal || LLVMIsAConstant(trips))
    return ir_divide(dividend, ir_max(trips, ir_int64(1)));
  assert(LLVMGetNumArgOperands(nest->share) == SHARE_RECIPROCALS + arrlenu(nest->counters));
  return divide_by_reciprocal(dividend, trips,
                              LLVMGetOperand(nest->share, SHARE_RECIPROCALS + loop));
}

// The index of each loop in a joint iteration, by the loop's number.
static Value *build_indices(const Nest *nest, ptrdiff_t *order, Value rest, bool by_reciprocal) {
  Value *indices = arena_allocate(arrlen(order) * sizeof(Value));
  FOR_EACH (loop, order) {
    indices[loop] = rest;
    if (loop == arrlast(order))
      break;
    rest = divide_by_trips(nest, loop, rest, by_reciprocal);
    indices[loop] = ir_subtract(indices[loop], ir_multiply(rest, nest_trips(nest, loop)));
  }
  return indices;
}

// The fastest first.
static ptrdiff_t *loop_order(const Nest *nest, ptrdiff_t count, bool may_reorder) {
  ptrdiff_t *order = NULL;
  if (may_reorder)
    arrput(order, nest->fastest);
  for (ptrdiff_t loop = count - 1; loop >= 0; loop--)
    if (!may_reorder || loop != nest->fastest)
      arrput(order, loop);
  return order;
}

// What the header computes from the counter moves into the body, where the true index is known.
static Value enter_body(Value counter) {
  Block header = ir_block_of(counter);
  Value branch = ir_terminator(header);
  Value position = ir_terminator(shim_split_edge(header, LLVMGetSuccessor(branch, 0)));
  FOR_EACH_OF (instruction, ir_instructions(header))
    if (!ir_is(instruction, LLVMPHI) && instruction != branch && instruction != test_of(counter))
      shim_move_before(instruction, position);
  return LLVMGetFirstInstruction(ir_block_of(position));
}

Value nest_flatten(const Nest *nest, ptrdiff_t count, Value first, Value end, Value step,
                   bool for_gpu) {
  assert(!for_gpu || nest->fastest < count);
  Value flat = nest->counters[0];
  if (count > 1) {
    Value *users = ir_users(flat); // the indices will be users too, and must keep the counter
    ir_before(enter_body(flat));
    Value *indices = build_indices(nest, loop_order(nest, count, for_gpu), flat, for_gpu);
    replace_in_body(flat, users, indices[0]);
    for (ptrdiff_t loop = 1; loop < count; loop++) {
      replace_in_body(nest->counters[loop], ir_users(nest->counters[loop]), indices[loop]);
      run_once(nest->counters[loop]);
    }
  }
  loop_set_range(flat, first, end, step);
  return flat;
}

// Puts a canonical loop around the nest, through which its reductions run on. Returns the counter.
static Value wrap_in_loop(const Nest *nest, Value first, Value end, Value step) {
  Value inner = nest->counters[0];
  Block header = ir_block_of(inner), before = LLVMGetIncomingBlock(inner, !latch_side(inner));
  Block exit = nest_exit(nest), latch = shim_split_edge(header, exit);
  Block test = shim_split_edge(before, header), body = shim_split_edge(test, header);
  Set *inside = NULL;
  FOR_EACH_OF (block, ir_blocks_from(header, latch))
    set_add(&inside, block);
  FOR_EACH_OF (phi, ir_phis(header)) {
    if (phi == inner)
      continue;
    Value *users = ir_users(phi), carried = ir_phi(test, LLVMTypeOf(phi));
    FOR_EACH (user, users)
      if (!set_has(inside, ir_block_of(user)))
        ir_replace_operand(user, phi, carried);
    ir_add_incoming(carried, ir_incoming(phi, body), before);
    ir_add_incoming(carried, phi, latch);
    ir_set_incoming(phi, body, carried);
  }
  Value counter = ir_phi(test, ir_i64);
  ir_at_end(latch);
  ir_add_incoming(counter, first, before);
  ir_add_incoming(counter, LLVMBuildNSWAdd(ir_builder, counter, step, ""), latch);
  LLVMSetSuccessor(ir_terminator(latch), 0, test);
  shim_replace_predecessor(exit, latch, test);
  ir_erase(ir_terminator(test));
  ir_at_end(test);
  LLVMBuildCondBr(ir_builder, ir_compare(LLVMIntSLT, counter, end), body, exit);
  return counter;
}

Value nest_count_strips(const Nest *nest, Value length) {
  ptrdiff_t *order = loop_order(nest, arrlen(nest->counters), true);
  Value count = ir_int64(1);
  FOR_EACH (loop, order) {
    Value trips = nest_trips(nest, loop);
    if (loop == arrlast(order))
      trips =
          ir_select(ir_compare(LLVMIntEQ, length, ir_int64(1)), trips,
                    ir_divide(ir_add(trips, ir_int64(STRIP_LENGTH - 1)), ir_int64(STRIP_LENGTH)));
    count = ir_multiply(count, trips);
  }
  return count;
}

void nest_flatten_strips(const Nest *nest, Value first, Value end, Value step, Value length) {
  ptrdiff_t *order = loop_order(nest, arrlen(nest->counters), true), slowest = arrlast(order);
  Value flat = wrap_in_loop(nest, first, end, step);
  loop_hint(flat, "llvm.loop.unroll.disable", NULL);
  ir_at_end(LLVMGetSuccessor(ir_terminator(ir_block_of(flat)), 0));
  // Hidden, the index is not turned into a running sum for each address, which would cost
  // registers.
  Value *indices = build_indices(nest, order, hide(flat), true);
  Value start = ir_multiply(indices[slowest], length);
  Value count = ir_intrinsic("llvm.umin", ir_i64,
                             IR_LIST(length, ir_subtract(nest_trips(nest, slowest), start)));
  FOR_EACH (counter, nest->counters) {
    Value *users = ir_users(counter);
    ir_before(ir_first_after_phis(ir_block_of(counter)));
    if (counter_index == slowest) {
      replace_in_body(counter, users, LLVMBuildNSWAdd(ir_builder, start, counter, ""));
      loop_set_range(counter, ir_int64(0), count, ir_int64(1));
    } else {
      replace_in_body(counter, users, indices[counter_index]);
      run_once(counter);
    }
  }
  loop_unroll(nest->counters[slowest], STRIP_LENGTH);
}

void nest_flatten_batches(const Nest *nest, Value first, Value end, Value step) {
  enum { BATCH_LENGTH = 4 };
  Value inner = nest_flatten(nest, arrlen(nest->counters), first, end, step, true);
  Value start = wrap_in_loop(nest, first, end, step), *users = ir_users(inner);
  ir_at_end(LLVMGetSuccessor(ir_terminator(ir_block_of(start)), 0));
  Value last = ir_add(start, ir_multiply(step, ir_int64(BATCH_LENGTH - 1)));
  Value count = ir_select(ir_compare(LLVMIntSLT, last, end), ir_int64(BATCH_LENGTH), ir_int64(1));
  loop_set_range(start, first, end, ir_multiply(count, step));
  loop_hint(start, "llvm.loop.unroll.disable", NULL);
  ir_before(ir_first_after_phis(ir_block_of(inner)));
  replace_in_body(inner, users, LLVMBuildNSWAdd(ir_builder, start, ir_multiply(inner, step), ""));
  loop_set_range(inner, ir_int64(0), count, ir_int64(1));
  loop_unroll(inner, BATCH_LENGTH);
}

void latch_hint(Block latch, const char *name, Metadata argument) {
  Metadata parts[] = {LLVMMDStringInContext2(ir_context, name, strlen(name)), argument};
  Metadata identity =
      shim_distinct_node(ir_context, LLVMMDNodeInContext2(ir_context, parts, argument ? 2 : 1));
  ir_set_tag(ir_terminator(latch), "llvm.loop", identity);
}

void loop_hint(Value counter, const char *name, Metadata argument) {
  latch_hint(LLVMGetIncomingBlock(counter, latch_side(counter)), name, argument);
}

void latch_unroll(Block latch, int times) {
  latch_hint(latch, "llvm.loop.unroll.count", LLVMValueAsMetadata(ir_int32(times)));
}

void loop_unroll(Value counter, int times) {
  latch_unroll(LLVMGetIncomingBlock(counter, latch_side(counter)), times);
}

void loop_end_after_one_round(Value counter) {
  LLVMSetOperand(counter, latch_side(counter), LLVMGetOperand(test_of(counter), 1));
}
