// Turns the array intrinsics that flang leaves to its runtime into loops.
//
// They are written as a user would write them for the analyses to follow: in array element order,
// with running values that are reductions. The device library has the same functions for the calls
// that stay, on one thread.
#include "middle/loops/array_calls.h"

#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/loops/arithmetic.h"
#include "middle/loops/norms.h"
#include "middle/loops/packing.h"
#include "middle/loops/view.h"
#include "middle/operators.h"

enum { ALL_DIMENSIONS = -1 };

// A call that makes one number or place of each line of an array: of all its elements, or of those
// along one dimension.
typedef struct Lines {
  const Region *region;
  Value call;
  ArrayCall row;
  Value result, array, mask; // descriptors; the first and the last may be null
  int rank, dimension;
  Element element;
  View elements, chosen, results;
  Value subscripts[ACCORD_MAX_RANK];
} Lines;

// ---- Arguments ----

static bool read_dimension(Lines *lines) {
  int64_t dimension = 0;
  if (lines->row.dimension &&
      !ir_constant_of(LLVMGetOperand(lines->call, lines->row.dimension), &dimension))
    return false;
  lines->dimension = (int)dimension - 1;
  return dimension <= lines->rank && (dimension > 0 || !lines->row.dimension);
}

static bool read_mask(Lines *lines) {
  if (!lines->row.mask || LLVMIsNull(LLVMGetOperand(lines->call, lines->row.mask)))
    return true;
  lines->mask = view_if_present(LLVMGetOperand(lines->call, lines->row.mask));
  return view_rank(lines->mask) >= 0 &&
         element_number_type(view_element(lines->region, lines->mask));
}

static bool read_arguments(Lines *lines) {
  bool has_result = LLVMTypeOf(lines->call) == ir_void;
  lines->result = has_result ? LLVMGetOperand(lines->call, 0) : NULL;
  lines->array = LLVMGetOperand(lines->call, has_result);
  lines->rank = view_rank(lines->array);
  lines->element = view_element(lines->region, lines->array);
  if (has_result && !element_number_type(view_element(lines->region, lines->result)))
    return false;
  return lines->rank > 0 && element_number_type(lines->element) && read_dimension(lines) &&
         read_mask(lines);
}

// ---- Results ----

static Type result_type(const Lines *lines) {
  if (!lines->result)
    return LLVMTypeOf(lines->call);
  return element_number_type(view_element(lines->region, lines->result));
}

// Null unless it is in sight.
static Value release_of(Value result) {
  FOR_EACH_OF (load, ir_users(result))
    if (ir_is(load, LLVMLoad))
      FOR_EACH_OF (user, ir_users(load))
        if (call_has(user, CALLEE_FREES))
          return user;
  return NULL;
}

// A number or a few subscripts can stay in registers.
static void allocate_results(Lines *lines, int rank) {
  Type type = result_type(lines);
  Value bytes = view_lay_out(&lines->results, rank, ir_size_of(type));
  Value release = release_of(lines->result);
  if (release && (!rank || lines->dimension == ALL_DIMENSIONS)) {
    lines->results.base = ir_alloca(LLVMArrayType2(type, lines->rank));
    ir_tag(lines->results.base, TAG_TEMPORARY, NULL);
    ir_erase(release);
  } else {
    lines->results.base = temporary_build(bytes);
  }
  view_write(lines->result, &lines->results, rank);
}

// Starts the loops over the lines, and gives the subscripts of each one's result.
static void begin_lines(Lines *lines, Value *subscripts) {
  ir_before(lines->call);
  lines->elements = view_read(lines->array, lines->rank, lines->rank);
  if (lines->mask)
    lines->chosen = view_read(lines->mask, view_rank(lines->mask), lines->rank);
  if (lines->dimension == ALL_DIMENSIONS)
    return;
  for (int i = 0; i < lines->rank - 1; i++)
    lines->results.extents[i] = lines->elements.extents[i + (i >= lines->dimension)];
  allocate_results(lines, lines->rank - 1);
  view_begin_loops(&lines->results, lines->rank - 1, subscripts);
  for (int i = 0; i < lines->rank - 1; i++)
    lines->subscripts[i + (i >= lines->dimension)] = subscripts[i];
}

static Value build_is_chosen(const Lines *lines) {
  Type logical = element_number_type(view_element(lines->region, lines->mask));
  Value is_chosen = ir_variable(LLVMConstInt(logical, 1, false));
  Value argument = LLVMGetOperand(lines->call, lines->row.mask);
  Value after = ir_begin_if(LLVMBuildIsNotNull(ir_builder, argument, ""));
  ir_store(view_load(&lines->chosen, lines->rank, lines->subscripts, logical), is_chosen);
  ir_before(after);
  return LLVMBuildIsNotNull(ir_builder, ir_load(logical, is_chosen), "");
}

// Starts the loops over one line, and gives each element that the mask chooses. `after` is the
// first instruction after them.
static Value begin_elements(Lines *lines, Value *after) {
  if (lines->dimension == ALL_DIMENSIONS)
    *after = view_begin_loops(&lines->elements, lines->rank, lines->subscripts);
  else
    lines->subscripts[lines->dimension] =
        ir_begin_loop(lines->elements.extents[lines->dimension], after);
  if (lines->mask)
    ir_begin_if(build_is_chosen(lines));
  return view_load(&lines->elements, lines->rank, lines->subscripts,
                   element_number_type(lines->element));
}

// ---- Numbers ----

static Value build_bits(Lines *lines, unsigned operation) {
  Value code = reduction_code(operation, NUMBER_SIGNED), after;
  Type type = element_number_type(lines->element);
  Value total = ir_variable(reduction_identity(code, type));
  Value element = begin_elements(lines, &after);
  if (lines->element.kind == NUMBER_BOOLEAN)
    element = LLVMBuildZExt(ir_builder, LLVMBuildIsNotNull(ir_builder, element, ""), type, "");
  ir_store(reduction_apply(code, ir_load(type, total), element), total);
  ir_before(after);
  return LLVMBuildIntCast2(ir_builder, ir_load(type, total), result_type(lines), true, "");
}

static Value build_norm(Lines *lines) {
  Value after;
  Norm norm = norm_begin();
  norm_add(&norm, begin_elements(lines, &after));
  ir_before(after);
  return LLVMBuildFPCast(ir_builder, norm_build_root(&norm), result_type(lines), "");
}

// ---- Places ----

// The number of elements in a line, and the position of the current one among them, from 0.
static Value build_length(const Lines *lines) {
  Value length = ir_int64(1);
  for (int i = 0; i < lines->rank; i++)
    if (lines->dimension == ALL_DIMENSIONS || lines->dimension == i)
      length = ir_multiply(length, lines->elements.extents[i]);
  return length;
}

static Value build_position(const Lines *lines) {
  Value position = ir_int64(0);
  for (int i = lines->rank - 1; i >= 0; i--)
    if (lines->dimension == ALL_DIMENSIONS || lines->dimension == i)
      position = ir_add(ir_multiply(position, lines->elements.extents[i]), lines->subscripts[i]);
  return position;
}

static Value goes_back(const Lines *lines) {
  return LLVMGetOperand(lines->call, lines->row.mask + 1);
}

static Value target_of(const Lines *lines) {
  return LLVMGetOperand(lines->call, 2);
}

static Value build_comparable(Value number, NumberKind kind) {
  if (kind == NUMBER_BOOLEAN)
    return LLVMBuildIsNotNull(ir_builder, number, "");
  if (kind == NUMBER_REAL)
    return LLVMBuildFPCast(ir_builder, number, ir_double, "");
  return ir_widen(number, true);
}

static Value load_target(const Lines *lines) {
  View view = view_read(target_of(lines), 0, 0);
  Element target = view_element(lines->region, target_of(lines));
  return build_comparable(view_load(&view, 0, NULL, element_number_type(target)), target.kind);
}

// These two give a position from 1, or 0 for none. Here the matches are numbered from the end at
// which the search stops last, so that the greatest number wins.
static Value build_findloc(Lines *lines) {
  Value length = build_length(lines), found = ir_variable(ir_int64(0)), after;
  Value element = build_comparable(begin_elements(lines, &after), lines->element.kind);
  Value target = load_target(lines);
  Value matches = lines->element.kind == NUMBER_REAL
                      ? LLVMBuildFCmp(ir_builder, LLVMRealOEQ, element, target, "")
                      : ir_compare(LLVMIntEQ, element, target);
  Value position = build_position(lines);
  Value number =
      ir_select(goes_back(lines), ir_add(position, ir_int64(1)), ir_subtract(length, position));
  ir_store(ir_max(ir_select(matches, number, ir_int64(0)), ir_load(ir_i64, found)), found);
  ir_before(after);
  number = ir_load(ir_i64, found);
  return ir_select(ir_or(goes_back(lines), LLVMBuildIsNull(ir_builder, number, "")), number,
                   ir_subtract(ir_add(length, ir_int64(1)), number));
}

static Value build_last_extreme(Lines *lines, unsigned operation) {
  Value best = ir_variable(ir_int64(0)), found = ir_variable(ir_int64(0)), after;
  Value rank = reduction_place_rank(reduction_code(operation, lines->element.kind),
                                    begin_elements(lines, &after));
  Value rival = ir_load(ir_i64, best), wins = ir_compare(LLVMIntUGE, rank, rival);
  ir_store(ir_select(wins, rank, rival), best);
  ir_store(ir_select(wins, ir_add(build_position(lines), ir_int64(1)), ir_load(ir_i64, found)),
           found);
  ir_before(after);
  return ir_load(ir_i64, found);
}

static void store_subscripts(Lines *lines, Value position) {
  lines->results.extents[0] = ir_int64(lines->rank);
  allocate_results(lines, 1);
  Value is_found = LLVMBuildIsNotNull(ir_builder, position, "");
  Value rest = ir_subtract(position, ir_int64(1));
  for (int i = 0; i < lines->rank; i++) {
    Value extent = lines->elements.extents[i], subscript = rest, place = ir_int64(i);
    if (i < lines->rank - 1) {
      subscript = build_safe_division(LLVMURem, rest, extent);
      rest = build_safe_division(LLVMUDiv, rest, extent);
    }
    subscript = ir_select(is_found, ir_add(subscript, ir_int64(1)), ir_int64(0));
    view_store(&lines->results, 1, &place, ir_resize(subscript, result_type(lines)));
  }
}

// ---- The calls ----

// Flang makes its own loops for an extreme that is sought from the front.
static bool can_expand(const Lines *lines) {
  switch (lines->row.operation) {
  case ARRAY_FINDLOC: {
    Element target = view_element(lines->region, target_of(lines));
    return element_number_type(target) && target.kind == lines->element.kind;
  }
  case ARRAY_MAXLOC:
  case ARRAY_MINLOC:
    return goes_back(lines) == ir_bool(true);
  default:
    return true;
  }
}

static Value build_line(Lines *lines) {
  switch (lines->row.operation) {
  case ARRAY_IALL:
    return build_bits(lines, REDUCTION_BIT_AND);
  case ARRAY_IANY:
    return build_bits(lines, REDUCTION_BIT_OR);
  case ARRAY_PARITY:
    return build_bits(lines, REDUCTION_BIT_XOR);
  case ARRAY_NORM:
    return build_norm(lines);
  case ARRAY_FINDLOC:
    return build_findloc(lines);
  case ARRAY_MAXLOC:
    return build_last_extreme(lines, REDUCTION_MAX);
  default:
    assert(lines->row.operation == ARRAY_MINLOC);
    return build_last_extreme(lines, REDUCTION_MIN);
  }
}

static bool expand_lines(const Region *region, Value call, ArrayCall row) {
  Lines lines = {region, call, row};
  if (!read_arguments(&lines) || !can_expand(&lines))
    return false;
  Value subscripts[ACCORD_MAX_RANK];
  begin_lines(&lines, subscripts);
  Value result = build_line(&lines);
  if (!lines.result)
    LLVMReplaceAllUsesWith(call, result);
  else if (lines.dimension == ALL_DIMENSIONS)
    store_subscripts(&lines, result);
  else if (ir_is_integer(result))
    view_store(&lines.results, lines.rank - 1, subscripts, ir_resize(result, result_type(&lines)));
  else
    view_store(&lines.results, lines.rank - 1, subscripts, result);
  return true;
}

// (result, source, dimension, copies)
static bool expand_spread(const Region *region, Value call) {
  Value source = LLVMGetOperand(call, 1), subscripts[ACCORD_MAX_RANK];
  Element element = view_element(region, source);
  int rank = view_rank(source);
  int64_t dimension;
  if (rank < 0 || !element.bytes || !ir_constant_of(LLVMGetOperand(call, 2), &dimension) ||
      dimension < 1 || dimension > rank + 1)
    return false;
  ir_before(call);
  View from = view_read(source, rank, rank);
  for (int i = rank; i >= dimension; i--) {
    from.extents[i] = from.extents[i - 1];
    from.strides[i] = from.strides[i - 1];
  }
  from.extents[dimension - 1] = ir_max(LLVMGetOperand(call, 3), ir_int64(0));
  from.strides[dimension - 1] = ir_int64(0);
  View to = from;
  to.base = temporary_build(view_lay_out(&to, rank + 1, element.bytes));
  view_write(LLVMGetOperand(call, 0), &to, rank + 1);
  view_begin_loops(&to, rank + 1, subscripts);
  view_store(&to, rank + 1, subscripts,
             view_load(&from, rank + 1, subscripts, element_copy_type(element)));
  return true;
}

static bool expand(const Region *region, Value call) {
  ArrayCall row = callee_of(ir_callee(call))->array;
  switch (row.operation) {
  case ARRAY_IALL:
  case ARRAY_IANY:
  case ARRAY_PARITY:
  case ARRAY_NORM:
  case ARRAY_FINDLOC:
  case ARRAY_MAXLOC:
  case ARRAY_MINLOC:
    return expand_lines(region, call, row);
  case ARRAY_SPREAD:
    return expand_spread(region, call);
  case ARRAY_PACK:
  case ARRAY_UNPACK:
    return packing_expand(region, call);
  default:
    return false;
  }
}

bool array_calls_expand(const Region *region, Value function) {
  bool changed = false;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_block_of(call) && expand(region, call)) {
      ir_erase(call);
      changed = true;
    }
  return changed;
}
