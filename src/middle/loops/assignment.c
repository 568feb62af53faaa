// Turns the array assignments that flang leaves to its runtime into loops.
#include "middle/loops/assignment.h"

#include "abi/abi.h"
#include "middle/constructs/reference.h"
#include "middle/intrinsics.h"
#include "middle/loops/dependence.h"
#include "middle/loops/view.h"

// is_bypassed = bypass(temporary's address, target, whether both are laid out alike)
#define CALL_BYPASS "accord.bypass"

typedef struct Assignment {
  int rank;
  Type element;
  View to, from;
} Assignment;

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

static bool constant_field(Value description, int64_t offset, int64_t *constant) {
  Value value = descriptor_field(description, offset);
  if (ir_is(value, LLVMExtractValue) && LLVMGetNumIndices(value) == 1)
    value = shim_inserted_value(LLVMGetOperand(value, 0), LLVMGetIndices(value)[0]);
  return value && ir_constant_of(value, constant);
}

static Type raw_type(int64_t bytes, bool is_complex) {
  return is_complex ? LLVMArrayType2(LLVMIntTypeInContext(ir_context, (unsigned)bytes * 4), 2)
                    : LLVMIntTypeInContext(ir_context, (unsigned)bytes * 8);
}

// Flang's type codes for integers, logicals, reals and complex numbers lie below that of
// characters.
static Type described_element(Value description) {
  enum { FIRST_COMPLEX = 32, CHARACTER = 40 };
  int64_t bytes, code;
  if (!constant_field(description, DESCRIPTOR_ELEMENT_BYTES, &bytes) ||
      !constant_field(description, DESCRIPTOR_TYPE, &code) || code < 1 || code >= CHARACTER)
    return NULL;
  return raw_type(bytes, code >= FIRST_COMPLEX && code != CHARACTER - 1);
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
  Value alike = ir_bool(true);
  for (int i = 0; i < assignment->rank; i++) {
    alike = ir_and(alike,
                   ir_compare(LLVMIntEQ, assignment->to.extents[i], assignment->from.extents[i]));
    alike = ir_and(alike,
                   ir_compare(LLVMIntEQ, assignment->to.strides[i], assignment->from.strides[i]));
  }
  Value is_bypassed =
      ir_call(CALL_BYPASS, ir_i1, ir_resize(temporary, ir_i64), assignment->to.base, alike);
  shim_set_memory_effects(is_bypassed, false);
  Value *outermost = &assignment->to.extents[assignment->rank - 1];
  *outermost = ir_select(is_bypassed, ir_int64(0), *outermost);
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
    return false;
  ir_before(call);
  assignment.to = view_read(to, assignment.rank, assignment.rank);
  assignment.from = view_read(from, view_rank(from), assignment.rank);
  Value source = descriptor_field(description, 0);
  build_shape_check(&assignment, call);
  if (ir_calls(source, "malloc") && view_rank(from) && region &&
      region_is(region, DIRECTIVE_KERNELS))
    offer_bypass(&assignment, source);
  if (source && (ir_calls(source, "malloc") || LLVMIsAConstant(source) || !view_rank(from)))
    build_copy(&assignment, &assignment.to, &assignment.from);
  else
    build_checked_copy(&assignment);
  ir_erase(call);
  return true;
}

bool assignments_expand(const Region *region, Value function) {
  bool changed = false;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls(call, "_FortranAAssign") || ir_calls(call, "_FortranAAssignTemporary"))
      changed |= expand(region, call);
  return changed;
}

// The store that fills a temporary, if all else that happens to it is one load, and its release.
static Value only_store(Value temporary) {
  Value store = NULL;
  int accesses = 0;
  FOR_EACH_OF (user, memory_users(temporary)) {
    if (memory_user_leaks(user, temporary) || ir_calls_prefix(user, "llvm.mem"))
      return NULL;
    accesses += ir_address_of(user) != NULL;
    store = ir_is(user, LLVMStore) ? user : store;
  }
  return accesses == 2 ? store : NULL;
}

// Evaluating the right-hand side changes no descriptor, so those may be read before it.
static bool move_before_loop(const Forest *forest, const Loop *loop, Value value) {
  Value position = ir_terminator(loop->preheader);
  if (!LLVMIsAInstruction(value) || shim_comes_first(forest->analyses, value, position))
    return true;
  if (!ir_is_pure(value) && !ir_is(value, LLVMLoad))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!move_before_loop(forest, loop, operand))
      return false;
  shim_move_before(value, position);
  return true;
}

// A temporary that is bypassed needs no memory. It moves to the builder, where that is known.
static Value shrink(const Forest *forest, Value temporary, Value condition) {
  Value smaller = ir_call("malloc", ir_pointer,
                          ir_select(condition, ir_int64(1), LLVMGetOperand(temporary, 0)));
  FOR_EACH_OF (user, ir_users(temporary))
    if (!shim_comes_first(forest->analyses, smaller, user)) {
      ir_erase(smaller);
      return temporary;
    }
  ir_replace(temporary, smaller);
  return smaller;
}

static void redirect(Value store, Value temporary, Value condition, Value target) {
  Value base = ir_select(condition, target, temporary), user = store;
  for (Value address = ir_address_of(store); address != temporary;
       address = LLVMGetOperand(user, 0)) {
    ir_before(user);
    Value copy = ir_clone(address);
    ir_replace_operand(user, address, copy);
    user = copy;
  }
  ir_replace_operand(user, temporary, base);
  ir_tag(store, TAG_APART, NULL);
}

static bool has_loop_between(const Forest *forest, const Loop *nest, Value offer) {
  FOR_EACH (other, forest->roots)
    if (other != nest && shim_dominates(forest->analyses, nest->header, other->header) &&
        !shim_dominates(forest->analyses, ir_block_of(offer), other->header))
      return true;
  return false;
}

static Value bypass(const Forest *forest, Value offer) {
  Value temporary = LLVMGetOperand(LLVMGetOperand(offer, 0), 0), store = only_store(temporary);
  Value target = LLVMGetOperand(offer, 1), alike = LLVMGetOperand(offer, 2);
  Loop *nest = store ? loop_around(forest, ir_block_of(store)) : NULL;
  if (!nest || loop_around(forest, ir_block_of(offer)) ||
      ir_base_of(ir_address_of(store)) != temporary)
    return NULL;
  while (nest->parent)
    nest = nest->parent;
  if (has_loop_between(forest, nest, offer) || !move_before_loop(forest, nest, target) ||
      !move_before_loop(forest, nest, alike))
    return NULL;
  Value condition = dependence_build_may_redirect(forest, nest, store, target);
  if (!condition)
    return NULL;
  condition = ir_and(condition, alike);
  redirect(store, shrink(forest, temporary, condition), condition, target);
  return condition;
}

void assignments_bypass_temporaries(const Region *region, Value function) {
  Value *offers = NULL;
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (ir_calls(call, CALL_BYPASS))
      arrput(offers, call);
  if (!offers)
    return;
  Forest *forest = forest_build(region, function);
  FOR_EACH (loop, forest->loops)
    loop_count(loop);
  FOR_EACH (offer, offers) {
    Value condition = bypass(forest, offer);
    ir_replace(offer, condition ? condition : ir_bool(false));
  }
  forest_free(forest);
  ir_run_passes(function, "instsimplify,dce");
}
