// Reshapes the canonical loops of a nest.
#include "back/lowering.h"

#include <string.h>

Block nest_header(const Nest *nest, ptrdiff_t loop) {
  return ir_block_of(nest->counters[loop]);
}

static Value test_of(Value counter) {
  return LLVMGetCondition(ir_terminator(ir_block_of(counter)));
}

Value nest_trips(const Nest *nest, ptrdiff_t loop) {
  return LLVMGetOperand(test_of(nest->counters[loop]), 1);
}

// The preheader comes first among a counter's sources, but cutting out the kernel may reorder them.
static unsigned latch_side(Value counter) {
  Value next = LLVMGetIncomingValue(counter, 1);
  return ir_is(next, LLVMAdd) && LLVMGetOperand(next, 0) == counter;
}

void loop_set_range(Value counter, Value first, Value end, Value step) {
  unsigned latch = latch_side(counter);
  LLVMSetOperand(LLVMGetIncomingValue(counter, latch), 1, step);
  LLVMSetOperand(counter, !latch, first);
  LLVMSetOperand(test_of(counter), 1, end);
}

// Gives the body another value for the counter, which goes on steering the loop.
static void replace_in_body(Value counter, Value *users, Value index) {
  Value test = test_of(counter), next = LLVMGetIncomingValue(counter, latch_side(counter));
  FOR_EACH (user, users)
    if (user != test && user != next)
      ir_replace_operand(user, counter, index);
}

// For a dividend below 2^31, the reciprocal 2^63 / divisor + 1 gives the exact quotient.
static Value divide_by_reciprocal(Value dividend, Value reciprocal) {
  Value doubled =
      LLVMBuildZExt(ir_builder, ir_resize(ir_add(dividend, dividend), ir_i32), ir_i64, "");
  Value low = ir_multiply(doubled, ir_and(reciprocal, ir_int64(UINT32_MAX)));
  Value high = ir_multiply(doubled, LLVMBuildLShr(ir_builder, reciprocal, ir_int64(32), ""));
  high = ir_add(high, LLVMBuildLShr(ir_builder, low, ir_int64(32), ""));
  return LLVMBuildLShr(ir_builder, high, ir_int64(32), "");
}

static void build_indices(const Nest *nest, ptrdiff_t *order, Value rest, bool by_reciprocal,
                          Value *cells) {
  FOR_EACH (loop, order) {
    Value index = rest, trips = nest_trips(nest, loop);
    if (loop_index + 1 < arrlen(order)) {
      rest =
          by_reciprocal
              ? divide_by_reciprocal(index, LLVMGetOperand(nest->share, SHARE_RECIPROCALS + loop))
              : LLVMBuildUDiv(ir_builder, index, ir_max(trips, ir_int64(1)), "");
      index = ir_subtract(index, ir_multiply(rest, trips));
    }
    ir_store(by_reciprocal ? ir_and(index, ir_int64(INT32_MAX)) : index, cells[loop]);
  }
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
                   bool by_reciprocal) {
  Value flat = nest->counters[0], *cells = NULL, *users = ir_users(flat);
  if (count > 1) {
    Value position = enter_body(flat);
    ir_before(position);
    for (ptrdiff_t loop = 0; loop < count; loop++)
      arrput(cells, ir_alloca(ir_i64));
    ptrdiff_t *order = loop_order(nest, count, by_reciprocal);
    Block test = ir_block_of(position);
    if (by_reciprocal) {
      ir_begin_if(
          ir_compare(LLVMIntSLE, LLVMGetOperand(nest->share, SHARE_TOTAL), ir_int64(INT32_MAX)));
      build_indices(nest, order, flat, true, cells);
      ir_at_end(shim_split_edge(test, ir_block_of(position)));
    }
    build_indices(nest, order, flat, false, cells);
    ir_before(position);
    FOR_EACH (cell, cells)
      replace_in_body(nest->counters[cell_index],
                      cell_index ? ir_users(nest->counters[cell_index]) : users,
                      ir_load(ir_i64, cell));
  }
  for (ptrdiff_t loop = 1; loop < count; loop++)
    loop_set_range(nest->counters[loop], ir_int64(0), ir_int64(1), ir_int64(1));
  loop_set_range(flat, first, end, step);
  return flat;
}

Value build_query(const char *name, int dimension) {
  Value answer = dimension < 0 ? ir_call_with(name, ir_i32, NULL, 0)
                               : ir_call(name, ir_i32, ir_int32(dimension));
  shim_set_memory_effects(answer, false);
  ir_add_attribute(answer, LLVMAttributeFunctionIndex, "willreturn");
  return LLVMBuildZExt(ir_builder, answer, ir_i64, "");
}

Value build_gang_number(void) {
  Value number = ir_int64(0);
  for (int dimension = 2; dimension >= 0; dimension--)
    number = ir_add(ir_multiply(number, build_query("accord_gangs", dimension)),
                    build_query("accord_gang", dimension));
  return number;
}

Value build_gang_count(void) {
  Value count = ir_int64(1);
  for (int dimension = 0; dimension < 3; dimension++)
    count = ir_multiply(count, build_query("accord_gangs", dimension));
  return count;
}

Value build_rounded_sum(Value *sizes) {
  Value sum = ir_int64(0);
  FOR_EACH (size, sizes)
    sum = ir_add(sum, ir_and(ir_add(ir_max(size, ir_int64(0)), ir_int64(15)), ir_int64(-16)));
  return sum;
}

void loop_hint(Value counter, const char *name, Metadata argument) {
  Metadata parts[] = {LLVMMDStringInContext2(ir_context, name, strlen(name)), argument};
  Metadata identity =
      shim_distinct_node(ir_context, LLVMMDNodeInContext2(ir_context, parts, argument ? 2 : 1));
  Value branch = ir_terminator(LLVMGetIncomingBlock(counter, latch_side(counter)));
  LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(ir_context, "llvm.loop", 9),
                  LLVMMetadataAsValue(ir_context, identity));
}
