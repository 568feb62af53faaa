// Puts other memory in the place of a variable, or of one member of a larger object.
#include "middle/constructs/members.h"

#include "middle/markers.h"
#include "middle/memory.h"
#include "middle/overlay.h"

#include <sys/param.h>

typedef struct Place {
  Value base;
  int64_t start, bytes;
  unsigned alignment;
} Place;

static void note_largest(void *context, Value index, int64_t scale) {
  int64_t *largest = context;
  (void)index;
  *largest = MAX(scale, *largest);
}

// Whether a use of the address at `offset` in the object may reach both the member and its
// neighbours. A subscript within the member moves by less than the member's size.
static bool may_reach_both(const Place *member, Value user, Value pointer, int64_t offset) {
  int64_t step = 0;
  if (ir_is(user, LLVMGetElementPtr)) {
    shim_element_offsets(user, note_largest, &step);
    return step >= member->bytes;
  }
  if (ir_address_of(user) == pointer) {
    int64_t end = offset + ir_accessed_bytes(user), last = member->start + member->bytes;
    bool meets = offset < last && end > member->start;
    return meets && (offset < member->start || end > last);
  }
  bool hands_on = ir_is(user, LLVMStore) ||
                  (ir_is(user, LLVMCall) && !marker_name(user) && !ir_is_annotation(user));
  return hands_on && offset <= member->start;
}

static Value build_overlay(const Place *member, Value pointer, int64_t offset, Value copy) {
  Section section = {ir_int64(member->start - offset), ir_int64(member->bytes), NULL};
  return overlay_build(pointer, copy, &section, member->alignment, 0);
}

static bool reaches_member(const Place *member, Value user, int64_t offset) {
  int64_t step = 0;
  if (ir_is(user, LLVMGetElementPtr))
    offset += shim_element_offsets(user, note_largest, &step);
  return offset >= member->start && offset < member->start + member->bytes;
}

// An address at a constant offset is redirected where it is used.
static void redirect_user(const Place *member, Value user, Value copy, bool may_overlay) {
  int64_t offset;
  if (ir_is(user, LLVMPHI) || (ir_is_pointer(user) && ir_split_offset(user, &offset) != user))
    return;
  FOR_EACH_OF (operand, ir_operands(user)) {
    if (!ir_is_pointer(operand) ||
        !ir_same_expression(ir_split_offset(operand, &offset), member->base))
      continue;
    ir_before(user);
    if (may_overlay && may_reach_both(member, user, operand, offset))
      LLVMSetOperand(user, operand_index, build_overlay(member, operand, offset, copy));
    else if (reaches_member(member, user, offset))
      LLVMSetOperand(user, operand_index, ir_offset(copy, ir_int64(offset - member->start)));
  }
}

// The first member of an object, or of an array's first element, has that one's address.
static bool is_whole_variable(Value address, int64_t bytes) {
  const Variable *variable = variable_at(address);
  if (!variable || bytes < 0)
    return variable;
  int64_t whole = type_bytes(variable->type);
  if (type_class(variable->type) == TYPE_ARRAY)
    return whole == bytes;
  return type_class(variable->type) != TYPE_RECORD || whole <= bytes;
}

void members_redirect(Span span, const Reference *reference, int64_t bytes, Value replacement) {
  if (is_whole_variable(reference->address, bytes)) {
    span_replace(span, reference->address, replacement);
    return;
  }
  Place member = {.bytes = MAX(bytes, 1), .alignment = type_alignment(reference->type)};
  member.base = ir_split_offset(reference->address, &member.start);
  FOR_EACH_OF (user, ir_instructions_of(span.blocks))
    redirect_user(&member, user, replacement, bytes > 0);
  // An access may claim the alignment of the object around the member.
  FOR_EACH_OF (user, memory_users(replacement))
    access_limit_alignment(user, member.alignment);
}

// ---- In host code ----

static void note_variable(void *is_variable, Value index, int64_t scale) {
  (void)index, (void)scale;
  *(bool *)is_variable = true;
}

static bool is_constant_step(Value user) {
  bool is_variable = false;
  if (!ir_is(user, LLVMGetElementPtr))
    return false;
  shim_element_offsets(user, note_variable, &is_variable);
  return !is_variable;
}

static void redirect_host_user(const Place *member, Value user, Value replacement) {
  if (is_constant_step(user) || ir_is(user, LLVMPHI))
    return;
  FOR_EACH_OF (operand, ir_operands(user)) {
    int64_t offset;
    if (!ir_is_pointer(operand) ||
        !ir_same_expression(ir_split_offset(operand, &offset), member->base) ||
        !reaches_member(member, user, offset))
      continue;
    ir_before(user);
    LLVMSetOperand(user, operand_index, ir_offset(replacement, ir_int64(offset - member->start)));
  }
}

static bool is_larger_record(const Variable *variable, int64_t bytes) {
  return bytes >= 0 && type_class(variable->type) == TYPE_RECORD &&
         type_bytes(variable->type) > bytes;
}

void members_redirect_on_host(Span span, Value address, int64_t bytes, Value replacement) {
  if (variable_at(address) && !is_larger_record(variable_at(address), bytes)) {
    span_replace(span, address, replacement);
    return;
  }
  Place member = {.bytes = MAX(bytes, 1)};
  member.base = ir_split_offset(address, &member.start);
  FOR_EACH_OF (user, ir_instructions_of(span.blocks))
    redirect_host_user(&member, user, replacement);
}
