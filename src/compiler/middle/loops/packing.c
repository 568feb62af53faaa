// Turns `pack` and `unpack` into parallel loops.
//
// Both pair the elements that a mask chooses with those of a vector, so each must know how many are
// chosen before it. The elements are cut into runs, and the runs into groups. The runs are counted
// at once; then each group sums its runs in order; then the groups before each are summed. With
// that, each run moves its own elements.
//
// Different runs store to different places: their own counts, their own elements, or their own
// stretch of the vector. The subscripts do not show that, so those stores are tagged.
#include "middle/loops/packing.h"

#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/loops/conditions.h"
#include "middle/loops/loops.h"
#include "middle/loops/view.h"

// As many runs as keep a large GPU busy, unless they would be too short to pay for their count.
enum { RUNS_IN_GROUP = 256, MOST_RUNS = RUNS_IN_GROUP * RUNS_IN_GROUP, SHORTEST_RUN = 32 };

typedef struct Packer {
  Value call;
  int rank;
  View array, mask; // the array gives the shape
  Type logical;
  Element element;
  Value size, run_length, runs, groups;
  View counts;        // of each run; later, of the runs before it in its group
  View sums, earlier; // of each group; and of the groups before each, with the total last
} Packer;

static Value divide_up(Value count, Value divisor) {
  return build_safe_division(LLVMUDiv, ir_add(count, ir_subtract(divisor, ir_int64(1))), divisor);
}

static View build_vector(Value length, int64_t element_bytes) {
  View vector = {.extents = {length}};
  vector.base = temporary_build(view_lay_out(&vector, 1, element_bytes));
  return vector;
}

// Starts a loop over the members of one piece, of so many each, and gives each one's number.
static Value begin_piece(Value piece, Value length, Value total, Value *after) {
  Value first = ir_multiply(piece, length);
  return ir_add(first, ir_begin_loop(ir_min(length, ir_subtract(total, first)), after));
}

// Starts a loop over a run, and tells of each element its subscripts and whether it is chosen.
static Value begin_run(const Packer *packer, Value run, Value *subscripts, Value *after) {
  Value rest = begin_piece(run, packer->run_length, packer->size, after);
  for (int i = 0; i < packer->rank - 1; i++) {
    subscripts[i] = build_safe_division(LLVMURem, rest, packer->array.extents[i]);
    rest = build_safe_division(LLVMUDiv, rest, packer->array.extents[i]);
  }
  subscripts[packer->rank - 1] = rest;
  return LLVMBuildIsNotNull(
      ir_builder, view_load(&packer->mask, packer->rank, subscripts, packer->logical), "");
}

// Gives what it was before.
static Value add_to(Value sum, Value amount) {
  Value before = ir_load(ir_i64, sum);
  ir_store(ir_add(before, amount), sum);
  return before;
}

static void count_runs(const Packer *packer) {
  Value end, after, subscripts[ACCORD_MAX_RANK], run = ir_begin_loop(packer->runs, &end);
  Value sum = ir_variable(ir_int64(0));
  add_to(sum, ir_widen(begin_run(packer, run, subscripts, &after), false));
  ir_before(after);
  view_store(&packer->counts, 1, &run, ir_load(ir_i64, sum));
  ir_before(end);
}

static void sum_runs(const Packer *packer) {
  Value end, after, group = ir_begin_loop(packer->groups, &end), sum = ir_variable(ir_int64(0));
  Value run = begin_piece(group, ir_int64(RUNS_IN_GROUP), packer->runs, &after);
  Value count = view_load(&packer->counts, 1, &run, ir_i64);
  ir_tag(view_store(&packer->counts, 1, &run, add_to(sum, count)), TAG_APART, NULL);
  ir_before(after);
  view_store(&packer->sums, 1, &group, ir_load(ir_i64, sum));
  ir_before(end);
}

static void sum_groups(const Packer *packer) {
  Value end, after, group = ir_begin_loop(packer->earlier.extents[0], &end);
  Value sum = ir_variable(ir_int64(0)), other = ir_begin_loop(group, &after);
  add_to(sum, view_load(&packer->sums, 1, &other, ir_i64));
  ir_before(after);
  view_store(&packer->earlier, 1, &group, ir_load(ir_i64, sum));
  ir_before(end);
}

static void count(Packer *packer) {
  packer->size = ir_int64(1);
  for (int i = 0; i < packer->rank; i++)
    packer->size = ir_multiply(packer->size, packer->array.extents[i]);
  packer->run_length = ir_max(divide_up(packer->size, ir_int64(MOST_RUNS)), ir_int64(SHORTEST_RUN));
  packer->runs = divide_up(packer->size, packer->run_length);
  packer->groups = divide_up(packer->runs, ir_int64(RUNS_IN_GROUP));
  packer->counts = build_vector(packer->runs, sizeof(int64_t));
  packer->sums = build_vector(packer->groups, sizeof(int64_t));
  packer->earlier = build_vector(ir_add(packer->groups, ir_int64(1)), sizeof(int64_t));
  count_runs(packer);
  sum_runs(packer);
  sum_groups(packer);
}

// Starts loops over the chosen elements, and gives each one's subscripts and place in the vector.
static Value begin_chosen(const Packer *packer, Value *subscripts) {
  Value after, run = ir_begin_loop(packer->runs, &after);
  Value group = build_safe_division(LLVMUDiv, run, ir_int64(RUNS_IN_GROUP));
  Value sum = ir_variable(ir_add(view_load(&packer->earlier, 1, &group, ir_i64),
                                 view_load(&packer->counts, 1, &run, ir_i64)));
  ir_begin_if(begin_run(packer, run, subscripts, &after));
  return add_to(sum, ir_int64(1));
}

static void copy_all(const Packer *packer, const View *to, const View *from, int rank) {
  Value subscripts[ACCORD_MAX_RANK], after = view_begin_loops(from, rank, subscripts);
  view_store(to, rank, subscripts,
             view_load(from, rank, subscripts, element_copy_type(packer->element)));
  ir_before(after);
}

// Without a vector, the result has room for all elements, so that the host need not wait for their
// number before the last launch.
static void pack(const Packer *packer, Value padding) {
  Value is_padded = LLVMBuildIsNotNull(ir_builder, padding, ""), subscripts[ACCORD_MAX_RANK];
  View vector = {ir_null(), {ir_int64(0)}, {ir_int64(0)}};
  if (!LLVMIsNull(padding))
    vector = view_read(view_if_present(padding), 1, 1);
  Value room = ir_select(is_padded, vector.extents[0], packer->size), length = ir_variable(room);
  View result = build_vector(room, packer->element.bytes);
  Value after = ir_begin_if(is_padded);
  copy_all(packer, &result, &vector, 1);
  ir_before(after);
  Value place = begin_chosen(packer, subscripts);
  Value element =
      view_load(&packer->array, packer->rank, subscripts, element_copy_type(packer->element));
  ir_tag(view_store(&result, 1, &place, element), TAG_APART, NULL);
  ir_before(packer->call);
  ir_begin_if(condition_not(is_padded));
  ir_store(view_load(&packer->earlier, 1, &packer->groups, ir_i64), length);
  ir_before(packer->call);
  result.extents[0] = ir_load(ir_i64, length);
  view_write(LLVMGetOperand(packer->call, 0), &result, 1);
}

static void unpack(const Packer *packer, Value source, Value field) {
  View vector = view_read(source, 1, 1), model = view_read(field, view_rank(field), packer->rank);
  Value subscripts[ACCORD_MAX_RANK];
  for (int i = 0; i < packer->rank; i++)
    model.extents[i] = packer->array.extents[i];
  View result = model;
  result.base = temporary_build(view_lay_out(&result, packer->rank, packer->element.bytes));
  copy_all(packer, &result, &model, packer->rank);
  Value place = begin_chosen(packer, subscripts);
  Value element = view_load(&vector, 1, &place, element_copy_type(packer->element));
  ir_tag(view_store(&result, packer->rank, subscripts, element), TAG_APART, NULL);
  ir_before(packer->call);
  view_write(LLVMGetOperand(packer->call, 0), &result, packer->rank);
}

// (result, array, mask, vector) and (result, vector, mask, field)
bool packing_expand(const Region *region, Value call) {
  bool packs = callee_of(ir_callee(call))->array.operation == ARRAY_PACK;
  Value source = LLVMGetOperand(call, 1), mask = LLVMGetOperand(call, 2);
  Value last = LLVMGetOperand(call, 3), array = packs ? source : mask;
  Packer packer = {.call = call, .rank = view_rank(array), .element = view_element(region, source)};
  Element logical = view_element(region, mask);
  if (!region || !region_is(region, DIRECTIVE_KERNELS) || block_is_on_cycle(ir_block_of(call)) ||
      view_rank(source) <= 0 || view_rank(mask) < 0 ||
      (view_rank(packs ? view_if_present(last) : last) < 0 && !LLVMIsNull(last)) ||
      !packer.element.bytes || !logical.bytes)
    return false;
  ir_before(call);
  packer.logical = element_copy_type(logical);
  packer.array = view_read(array, packer.rank, packer.rank);
  packer.mask = view_read(mask, view_rank(mask), packer.rank);
  count(&packer);
  if (packs)
    pack(&packer, last);
  else
    unpack(&packer, source, last);
  temporary_build_release(packer.counts.base);
  temporary_build_release(packer.sums.base);
  temporary_build_release(packer.earlier.base);
  return true;
}
