// Turns the array assignments that flang leaves to its runtime into loops.
#include "middle/loops/assignment.h"

#include "abi/abi.h"
#include "middle/callees.h"
#include "middle/constructs/reference.h"
#include "middle/flang.h"
#include "middle/intrinsics.h"
#include "middle/loops/bypass.h"
#include "middle/loops/conditions.h"
#include "middle/loops/lengths.h"
#include "middle/loops/view.h"
#include "middle/memory.h"

typedef struct Assignment {
  int rank;
  Type element;
  View to, from;
} Assignment;

static void build_copy(const Assignment *assignment, const View *to, const View *from) {
  Value target = to->base, source = from->base, end = NULL;
  for (int i = assignment->rank - 1; i >= 0; i--) {
    Value after, index = ir_begin_loop(assignment->to.extents[i], &after);
    if (!end)
      end = after;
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
  temporary.base = ir_call_library("malloc", ir_pointer, IR_LIST(bytes));
  build_copy(assignment, &temporary, &assignment->from);
  build_copy(assignment, &assignment->to, &temporary);
  ir_call_library("free", ir_void, IR_LIST(temporary.base));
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
  Value apart = condition_apart(to, from);
  Block test = LLVMGetInsertBlock(ir_builder);
  Value next = ir_begin_if(apart);
  build_copy(assignment, &assignment->to, &assignment->from);
  ir_at_end(shim_split_edge(test, ir_block_of(next)));
  build_copy_through_temporary(assignment);
}

static void build_stop_if(Value condition, Value call, const char *reason) {
  Location where = location_of(call);
  Value next = ir_begin_if(condition);
  const char *text = arena_format("%s:%u: error: %s, and device code cannot reallocate", where.file,
                                  where.line, reason);
  Value stop = ir_call("accord_stop", ir_void, ir_int32(ACCORD_STOP_STATEMENT), ir_int32(1),
                       ir_string(text));
  ir_erase(LLVMGetNextInstruction(stop));
  ir_at_end(ir_block_of(stop));
  LLVMBuildUnreachable(ir_builder);
  ir_before(next);
}

// An empty array may have no address on the device.
static void build_shape_check(const Assignment *assignment, Value call) {
  Value differs = ir_bool(false), is_absent = LLVMBuildIsNull(ir_builder, assignment->to.base, "");
  for (int i = 0; i < assignment->rank; i++) {
    Value own = assignment->to.extents[i],
          wanted = assignment->from.extents[i] ? assignment->from.extents[i] : own;
    differs = ir_or(differs, ir_compare(LLVMIntNE, own, wanted));
    is_absent = ir_and(is_absent, condition_positive(wanted));
  }
  build_stop_if(is_absent, call, "the left side of this assignment is not allocated");
  build_stop_if(differs, call, "the two sides of this assignment differ in shape");
}

static bool constant_field(Value description, int64_t offset, int64_t *constant) {
  Value value = descriptor_field(description, offset);
  if (ir_is(value, LLVMExtractValue) && LLVMGetNumIndices(value) == 1)
    value = shim_inserted_value(LLVMGetOperand(value, 0), LLVMGetIndices(value)[0]);
  return value && ir_constant_of(value, constant);
}

static Type raw_type(int64_t bytes, bool is_complex) {
  if (is_complex)
    return LLVMArrayType2(LLVMIntTypeInContext(ir_context, (unsigned)bytes * 4), 2);
  return LLVMIntTypeInContext(ir_context, (unsigned)bytes * 8);
}

static Type described_element(Value description) {
  int64_t bytes, code;
  if (!constant_field(description, DESCRIPTOR_ELEMENT_BYTES, &bytes) ||
      !constant_field(description, DESCRIPTOR_TYPE, &code) || !flang_code_is_number(code))
    return NULL;
  return raw_type(bytes, flang_code_is_complex(code));
}

// A variable's own descriptor is filled in at run time, so its declaration must tell.
static Type declared_element(const Region *region, Value descriptor) {
  Value base = descriptor_field(descriptor_temporary(descriptor), 0);
  Path path = base ? memory_path(region, base)
                   : memory_follow(memory_path(region, memory_base(descriptor)), descriptor);
  NumberKind kind;
  if (type_class(path.type) != TYPE_NUMBER)
    return NULL;
  type_of_number(path.type, &kind);
  return raw_type(type_bytes(path.type), kind == NUMBER_COMPLEX);
}

static void offer_bypass(Assignment *assignment, Value temporary) {
  Value alike = LLVMBuildIsNotNull(ir_builder, assignment->to.base, "");
  for (int i = 0; i < assignment->rank; i++) {
    alike = ir_and(alike,
                   ir_compare(LLVMIntEQ, assignment->to.extents[i], assignment->from.extents[i]));
    alike = ir_and(alike,
                   ir_compare(LLVMIntEQ, assignment->to.strides[i], assignment->from.strides[i]));
  }
  Value is_bypassed = bypass_offer(temporary, assignment->to.base, alike);
  Value *outermost = &assignment->to.extents[assignment->rank - 1];
  *outermost = ir_select(is_bypassed, ir_int64(0), *outermost);
}

static bool is_freed_next(Value call, Value memory) {
  for (Value next = LLVMGetNextInstruction(call); next; next = LLVMGetNextInstruction(next))
    if (!ir_is_pure(next) && !ir_is_annotation(next) && !call_has(next, CALLEE_FREES))
      return false;
    else if (call_has(next, CALLEE_FREES) && LLVMGetOperand(next, 0) == memory)
      return true;
  return false;
}

// Whether elements may be copied in any order. A target within a source that is freed at once would
// never be seen again.
static bool needs_no_buffer(const Region *region, Value call, Value source) {
  Value target = descriptor_field(descriptor_temporary(LLVMGetOperand(call, 0)), 0);
  Value base = memory_base(source);
  return is_freed_next(call, base) || (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)) ||
         (target && memory_base(target) != base &&
          !memory_may_overlap(region, &(Access){call, target}, &(Access){call, source}));
}

// The capture whose descriptor has been stored here.
static const Capture *capture_in(const Region *region, Value home) {
  if (!region || descriptor_temporary(home) != home)
    return NULL;
  Value base = descriptor_field(home, 0);
  if (!ir_is(base, LLVMExtractValue))
    return NULL;
  const Capture *capture = region_capture_of(region, LLVMGetOperand(base, 0));
  return capture && capture->kind == CAPTURE_DESCRIPTOR ? capture : NULL;
}

static Value load_field(Type type, Value descriptor, size_t offset) {
  return ir_load(type, ir_offset(descriptor, ir_int64((int64_t)offset)));
}

static Value build_differs(Value first, Value second, size_t offset) {
  return ir_compare(LLVMIntNE, load_field(ir_i64, first, offset),
                    load_field(ir_i64, second, offset));
}

// On the CPU the call goes to flang's own runtime, which would reallocate the construct's copy of a
// descriptor and leave the variable's dangling.
static bool guard_descriptor(const Region *region, Value call) {
  Value to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
  const Capture *capture = capture_in(region, to);
  if (!capture)
    return false;
  bool takes_length = call_has(call, CALLEE_ASSIGNS | CALLEE_REALLOCATES);
  if (takes_length)
    length_set_early(region, call, capture);
  ir_before(call);
  Value rank = load_field(ir_i8, from, offsetof(AccordDescriptor, rank));
  Value shape = ir_select(LLVMBuildIsNull(ir_builder, rank, ""), to, from);
  Value differs = takes_length ? build_differs(to, from, DESCRIPTOR_ELEMENT_BYTES) : ir_bool(false);
  Value bytes = load_field(ir_i64, from, DESCRIPTOR_ELEMENT_BYTES);
  for (int i = 0; i < view_rank(to); i++) {
    size_t extent = DESCRIPTOR_FIRST_EXTENT + (size_t)i * DESCRIPTOR_DIMENSION_BYTES;
    differs = ir_or(differs, build_differs(to, shape, extent));
    bytes = ir_multiply(bytes, load_field(ir_i64, shape, extent));
  }
  Value is_absent = ir_and(LLVMBuildIsNull(ir_builder, ir_load(ir_pointer, to), ""),
                           LLVMBuildIsNotNull(ir_builder, bytes, ""));
  Value is_allocatable =
      ir_compare(LLVMIntEQ, load_field(ir_i8, to, offsetof(AccordDescriptor, attribute)),
                 LLVMConstInt(ir_i8, ACCORD_DESCRIPTOR_ALLOCATABLE, false));
  build_stop_if(ir_and(is_allocatable, ir_or(is_absent, differs)), call,
                "the left side of this assignment needs another length or shape");
  return true;
}

static bool expand(const Region *region, Value call) {
  Value to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
  Value description = descriptor_temporary(from);
  Assignment assignment = {.rank = view_rank(from) > 0 ? view_rank(from) : view_rank(to),
                           .element = described_element(description)};
  if (!assignment.element)
    assignment.element = declared_element(region, from);
  if (!assignment.element)
    assignment.element = declared_element(region, to);
  if (assignment.rank < 0 || !description || !assignment.element)
    return guard_descriptor(region, call);
  ir_before(call);
  assignment.to = view_read(to, assignment.rank, assignment.rank);
  assignment.from = view_read(from, view_rank(from), assignment.rank);
  Value source = descriptor_field(description, 0);
  bool is_direct = source && (!view_rank(from) || needs_no_buffer(region, call, source));
  build_shape_check(&assignment, call);
  if (is_direct && call_has(source, CALLEE_ALLOCATES) && view_rank(from) && region &&
      region_is(region, DIRECTIVE_KERNELS))
    offer_bypass(&assignment, source);
  if (is_direct)
    build_copy(&assignment, &assignment.to, &assignment.from);
  else
    build_checked_copy(&assignment);
  ir_erase(call);
  return true;
}

bool assignments_expand(const Region *region, Value function) {
  bool changed = false;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (call_has(call, CALLEE_ASSIGNS))
      changed |= expand(region, call);
    else if (call_has(call, CALLEE_REALLOCATES))
      changed |= guard_descriptor(region, call);
  return changed;
}
