// Turns the array assignments that flang leaves to its runtime into loops.
#include "middle/assignment.h"

#include "abi/abi.h"
#include "middle/reference.h"

enum { MOST_DIMENSIONS = 15 };

typedef struct View {
  Value base;
  Value extents[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
} View;

typedef struct Assignment {
  int rank;
  Type element;
  View to, from;
} Assignment;

static View read_view(Value descriptor, int own_rank, int rank) {
  View view = {.base = ir_load(ir_pointer, descriptor)};
  for (int i = 0; i < rank; i++) {
    int64_t dimension = DESCRIPTOR_DIMENSIONS + (int64_t)i * DESCRIPTOR_DIMENSION_BYTES;
    view.extents[i] =
        own_rank ? ir_load(ir_i64, ir_offset(descriptor, ir_int64(dimension + 8))) : NULL;
    view.strides[i] =
        own_rank ? ir_load(ir_i64, ir_offset(descriptor, ir_int64(dimension + 16))) : ir_int64(0);
  }
  return view;
}

static void build_copy(const Assignment *assignment, const View *to, const View *from) {
  Value target = to->base, source = from->base, end = NULL;
  for (int i = assignment->rank - 1; i >= 0; i--) {
    Value after, index = ir_begin_loop(assignment->to.extents[i], &after);
    end = end ? end : after;
    target = ir_offset(target, ir_multiply(index, to->strides[i]));
    source = ir_offset(source, ir_multiply(index, from->strides[i]));
  }
  ir_store(ir_load(assignment->element, source), target);
  if (end)
    ir_before(end);
}

static void build_copy_through_temporary(const Assignment *assignment) {
  View temporary = {0};
  Value bytes = ir_int64(ir_size_of(assignment->element));
  for (int i = 0; i < assignment->rank; i++) {
    temporary.strides[i] = bytes;
    bytes = ir_multiply(bytes, ir_max(assignment->to.extents[i], ir_int64(1)));
  }
  temporary.base = ir_call("malloc", ir_pointer, bytes);
  build_copy(assignment, &temporary, &assignment->from);
  build_copy(assignment, &assignment->to, &temporary);
  ir_call("free", ir_void, temporary.base);
}

static void build_bounds(const Assignment *assignment, const View *view, Value bounds[2]) {
  bounds[0] = ir_resize(view->base, ir_i64);
  bounds[1] = ir_add(bounds[0], ir_int64(ir_size_of(assignment->element)));
  for (int i = 0; i < assignment->rank; i++) {
    Value reach =
        ir_multiply(ir_subtract(assignment->to.extents[i], ir_int64(1)), view->strides[i]);
    bounds[0] = ir_add(bounds[0], ir_min(reach, ir_int64(0)));
    bounds[1] = ir_add(bounds[1], ir_max(reach, ir_int64(0)));
  }
}

static void build_checked_copy(const Assignment *assignment) {
  Value to[2], from[2];
  build_bounds(assignment, &assignment->to, to);
  build_bounds(assignment, &assignment->from, from);
  Value apart =
      ir_or(ir_compare(LLVMIntSLE, to[1], from[0]), ir_compare(LLVMIntSLE, from[1], to[0]));
  Block test = LLVMGetInsertBlock(ir_builder);
  Value next = ir_begin_if(apart);
  build_copy(assignment, &assignment->to, &assignment->from);
  ir_at_end(shim_split_edge(test, ir_block_of(next)));
  build_copy_through_temporary(assignment);
}

static void build_shape_check(const Assignment *assignment, Value call) {
  Value differs = ir_bool(false);
  for (int i = 0; i < assignment->rank && assignment->from.extents[i]; i++)
    differs = ir_or(differs,
                    ir_compare(LLVMIntNE, assignment->to.extents[i], assignment->from.extents[i]));
  Location where = location_of(call);
  Value next = ir_begin_if(differs);
  const char *text = arena_format("%s:%u: error: the two sides of this assignment differ in shape, "
                                  "and device code cannot reallocate",
                                  where.file, where.line);
  Value stop = ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_STATEMENT), ir_int32(1),
                       ir_string(text));
  ir_erase(LLVMGetNextInstruction(stop));
  ir_at_end(ir_block_of(stop));
  LLVMBuildUnreachable(ir_builder);
  ir_before(next);
}

// Flang's type codes for integers, logicals, reals and complex numbers lie below that of
// characters.
static Type element_type(Value description) {
  enum { FIRST_COMPLEX = 32, CHARACTER = 40 };
  int64_t bytes, code;
  Value size = descriptor_field(description, DESCRIPTOR_ELEMENT_BYTES),
        type = descriptor_field(description, DESCRIPTOR_TYPE);
  if (!size || !type || !ir_constant_of(size, &bytes) || !ir_constant_of(type, &code) || code < 1 ||
      code >= CHARACTER)
    return NULL;
  if (code >= FIRST_COMPLEX && code != CHARACTER - 1)
    return LLVMArrayType2(LLVMIntTypeInContext(ir_context, (unsigned)bytes * 4), 2);
  return LLVMIntTypeInContext(ir_context, (unsigned)bytes * 8);
}

static int rank_of(Value descriptor) {
  return LLVMIsAAllocaInst(descriptor) ? descriptor_rank(LLVMGetAllocatedType(descriptor)) : -1;
}

static void expand(Value call) {
  Value to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
  Value description = descriptor_temporary(from);
  Assignment assignment = {.rank = rank_of(from) > 0 ? rank_of(from) : rank_of(to)};
  assignment.element = description ? element_type(description) : NULL;
  if (assignment.rank < 0 || !assignment.element)
    return;
  ir_before(call);
  assignment.to = read_view(to, assignment.rank, assignment.rank);
  assignment.from = read_view(from, rank_of(from), assignment.rank);
  build_shape_check(&assignment, call);
  Value source = descriptor_field(description, 0);
  if (source && (ir_calls(source, "malloc") || LLVMIsAConstant(source) || !rank_of(from)))
    build_copy(&assignment, &assignment.to, &assignment.from);
  else
    build_checked_copy(&assignment);
  ir_erase(call);
}

void assignments_expand(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls(call, "_FortranAAssign") || ir_calls(call, "_FortranAAssignTemporary"))
      expand(call);
}
