// Turns the array assignments that flang leaves to its runtime into loops.
#include "middle/loops/assignment.h"

#include "abi/abi.h"
#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/constructs/reference.h"
#include "middle/loops/conditions.h"
#include "middle/loops/lengths.h"
#include "middle/loops/view.h"
#include "middle/memory.h"

typedef struct Assignment {
  int rank;
  Element element;
  View to, from;
  const View *shape; // either of those
} Assignment;

static void build_copy(const Assignment *assignment, const View *to, const View *from) {
  Value subscripts[ACCORD_MAX_RANK];
  int rank = assignment->rank;
  Value after = view_begin_loops(assignment->shape, rank, subscripts);
  view_store(to, rank, subscripts,
             view_load(from, rank, subscripts, element_copy_type(assignment->element)));
  if (after)
    ir_before(after);
}

// merging.c does away with it where the two sides turn out not to disturb each other.
static void build_copy_through_temporary(const Assignment *assignment) {
  View temporary = *assignment->shape;
  temporary.base =
      temporary_build(view_lay_out(&temporary, assignment->rank, assignment->element.bytes));
  build_copy(assignment, &temporary, &assignment->from);
  build_copy(assignment, &assignment->to, &temporary);
  temporary_build_release(temporary.base);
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
  bool is_temporary = LLVMIsAInstruction(base) && ir_has_tag(base, TAG_TEMPORARY);
  return is_freed_next(call, base) || (is_temporary && (!target || memory_base(target) != base)) ||
         (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)) ||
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

// Flang passes the descriptor of any other left side in a temporary.
static bool is_allocatable(const Region *region, Value descriptor) {
  Value home = descriptor_temporary(descriptor);
  if (home)
    return memory_variable_name(region, home) && capture_in(region, home);
  return !memory_is_local(memory_base(descriptor)) && !ir_is_choice(descriptor);
}

static bool expand(const Region *region, Value call) {
  Value to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
  Value description = descriptor_temporary(from);
  Assignment assignment = {.rank = view_rank(from) > 0 ? view_rank(from) : view_rank(to),
                           .element = view_element(region, from)};
  if (!assignment.element.bytes)
    assignment.element = view_element(region, to);
  if (assignment.rank < 0 || !description || !assignment.element.bytes)
    return guard_descriptor(region, call);
  ir_before(call);
  assignment.to = view_read(to, assignment.rank, assignment.rank);
  // That is how the statement's own loops step through it, so they can be seen to meet.
  if (is_allocatable(region, to))
    view_lay_out(&assignment.to, assignment.rank, assignment.element.bytes);
  assignment.from = view_read(from, view_rank(from), assignment.rank);
  assignment.shape = view_rank(from) ? &assignment.from : &assignment.to;
  Value source = descriptor_field(description, 0);
  build_shape_check(&assignment, call);
  if (!assignment.rank || (source && (!view_rank(from) || needs_no_buffer(region, call, source))))
    build_copy(&assignment, &assignment.to, &assignment.from);
  else
    build_copy_through_temporary(&assignment);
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
