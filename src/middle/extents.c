// Infers how much of a bare pointer's target a construct uses, from the loops that index it.
#include "middle/extents.h"

#include "middle/affine.h"

#include <llvm-c/DebugInfo.h>

// Computes a value of the region before its call, from the same arguments. Null if it needs more
// than the scalars, which are known before anything is mapped.
static Value build_on_host(const Region *region, Value value, ValueMap **built) {
  if (LLVMIsAArgument(value)) {
    const Capture *capture = region_capture_of(region, value);
    for (unsigned i = 0; !capture && !ir_is_pointer(value) && i < LLVMCountParams(region->function);
         i++)
      if (LLVMGetParam(region->function, i) == value && LLVMTypeOf(value) != ir_i1)
        return LLVMGetOperand(region->call, i);
    return capture && capture->kind == CAPTURE_SCALAR ? capture->host_value : NULL;
  }
  if (!LLVMIsAInstruction(value) || map_get(*built, value))
    return LLVMIsAInstruction(value) ? map_get(*built, value) : value;
  Value *operands = NULL;
  FOR_EACH_OF (operand, ir_operands(value)) {
    arrput(operands, build_on_host(region, operand, built));
    if (!arrlast(operands))
      return NULL;
  }
  ir_before(region->construct->enter);
  Value copy = ir_clone(value);
  LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(region->construct->enter));
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  map_put(built, value, copy);
  return copy;
}

// The iterations of one loop in which an access runs.
typedef struct Window {
  Value first, last;
} Window;

// Narrows the window by a condition that is known to hold, such as `i > 0`.
static void narrow(Affine *affine, const Loop *loop, Value condition, bool holds, Window *window) {
  bool is_and = ir_is(condition, LLVMAnd) ||
                (ir_is(condition, LLVMSelect) && LLVMGetOperand(condition, 2) == ir_bool(false));
  bool is_or = ir_is(condition, LLVMOr) ||
               (ir_is(condition, LLVMSelect) && LLVMGetOperand(condition, 1) == ir_bool(true));
  if (holds ? is_and : is_or) {
    narrow(affine, loop, LLVMGetOperand(condition, 0), holds, window);
    narrow(affine, loop, LLVMGetOperand(condition, ir_is(condition, LLVMSelect) && is_or ? 2 : 1),
           holds, window);
  }
  if (!ir_is(condition, LLVMICmp) || !ir_is_integer(LLVMGetOperand(condition, 0)))
    return;
  Shape shape = affine_shape(
      affine, polynomial_difference(affine_value(affine, LLVMGetOperand(condition, 0)),
                                    affine_value(affine, LLVMGetOperand(condition, 1))));
  int64_t slope;
  if (arrlen(shape.strides) != 1 || shape.strides[0].loop != loop ||
      !polynomial_is_constant(shape.strides[0].coefficient, &slope) || (slope != 1 && slope != -1))
    return;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
  Value equal_at = ir_multiply(polynomial_build(shape.rest), ir_int64(-slope)), one = ir_int64(1);
  if (predicate <= LLVMIntNE) {
    if ((predicate == LLVMIntEQ) == holds) {
      *window = (Window){ir_max(window->first, equal_at), ir_min(window->last, equal_at)};
    } else {
      window->first = ir_select(ir_compare(LLVMIntEQ, window->first, equal_at),
                                ir_add(equal_at, one), window->first);
      window->last = ir_select(ir_compare(LLVMIntEQ, window->last, equal_at),
                               ir_subtract(equal_at, one), window->last);
    }
    return;
  }
  unsigned order = (predicate - LLVMIntUGT) % 4; // >, >=, <, <=
  bool is_above = ((order < 2) == holds) == (slope > 0), is_strict = (order % 2 == 0) == holds;
  // An unsigned comparison may hold by wrapping, which only one that bounds from above rules out.
  if (predicate < LLVMIntSGT && (order < 2) == holds &&
      !LLVMIsAConstant(LLVMGetOperand(condition, 1)))
    return;
  if (is_above)
    window->first = ir_max(window->first, ir_add(equal_at, ir_int64(is_strict)));
  else
    window->last = ir_min(window->last, ir_subtract(equal_at, ir_int64(is_strict)));
}

static Window find_window(Affine *affine, const Loop *loop, Block block, Value last) {
  Window window = {ir_int64(0), last};
  FOR_EACH (test, loop->blocks) {
    Value branch = ir_terminator(test);
    for (unsigned side = 0;
         ir_is(branch, LLVMBr) && LLVMIsConditional(branch) && test != loop->header && side < 2;
         side++) {
      Block target = LLVMGetSuccessor(branch, side);
      if (arrlen(ir_predecessors(target)) == 1 &&
          shim_dominates(affine->forest->analyses, target, block))
        narrow(affine, loop, LLVMGetCondition(branch), side == 0, &window);
    }
  }
  return window;
}

static bool build_extent(Affine *affine, Value access, Polynomial offset, Value range[2]) {
  Shape shape = affine_shape(affine, offset);
  Value runs = ir_bool(true);
  range[0] = range[1] = polynomial_build(shape.rest);
  FOR_EACH (stride, shape.strides) {
    Value last = affine_build_last(affine, stride.loop);
    if (!last || ir_block_of(access) == stride.loop->header)
      return false;
    // In a triangle that shrinks from its start, the two extremes are never reached together.
    FOR_EACH (induction,
              affine_is_invariant(affine, stride.loop->trips) ? NULL : stride.loop->inductions)
      if (!affine_is_invariant(affine, induction.start))
        return false;
    Window window = find_window(affine, stride.loop, ir_block_of(access), last);
    Value coefficient = polynomial_build(stride.coefficient);
    Value ends[] = {ir_multiply(coefficient, window.first), ir_multiply(coefficient, window.last)};
    range[0] = ir_add(range[0], ir_min(ends[0], ends[1]));
    range[1] = ir_add(range[1], ir_max(ends[0], ends[1]));
    runs = ir_and(runs, ir_compare(LLVMIntSLE, window.first, window.last));
  }
  for (const Loop *loop = loop_around(affine->forest, ir_block_of(access)); loop;
       loop = loop->parent)
    if (loop->trips && affine_is_invariant(affine, loop->trips))
      runs = ir_and(runs, ir_compare(LLVMIntSGT, loop->trips, ir_int64(0)));
  range[1] = ir_select(runs, range[1], ir_int64(INT64_MIN / 2));
  return true;
}

static bool add_extent(Affine *affine, Capture *capture, const Access *access, ValueMap **built) {
  const Region *region = affine->forest->region;
  Value pointer = access->address, range[2];
  if (ir_is(pointer, LLVMSelect) && memory_base(pointer) == capture->value.parameter &&
      LLVMIsAGlobalVariable(LLVMGetOperand(pointer, 2)))
    pointer = LLVMGetOperand(pointer, 1);
  Address address = affine_address(affine, pointer, access->instruction);
  ir_before(access->instruction);
  if (address.base != capture->value.parameter || !access->bytes ||
      !affine_is_invariant(affine, access->bytes) ||
      !build_extent(affine, access->instruction, address.offset, range))
    return false;
  range[1] = ir_add(range[1], ir_resize(access->bytes, ir_i64));
  Value first = build_on_host(region, range[0], built),
        end = build_on_host(region, range[1], built);
  arrput(capture->extents, first);
  arrput(capture->extents, end);
  return first && end;
}

static bool is_followed(const Capture *capture) {
  FOR_EACH_OF (user, memory_users(capture->value.parameter))
    if (memory_user_leaks(user, capture->value.parameter) ||
        (ir_address_of(user) && memory_base(ir_address_of(user)) != capture->value.parameter))
      return false;
  return true;
}

void extents_infer(const Forest *forest) {
  const Region *region = forest->region;
  Affine affine = {forest, NULL, NULL};
  Access *accesses = memory_accesses(ir_blocks(forest->function));
  ValueMap *built = NULL;
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    if (capture->kind != CAPTURE_POINTER || !capture->value.parameter || capture->has_section ||
        region->default_present || !is_followed(capture))
      continue;
    FOR_EACH (access, accesses)
      if (access.address && memory_base(access.address) == capture->value.parameter &&
          !add_extent(&affine, capture, &access, &built)) {
        capture->extents = NULL;
        break;
      }
  }
}
