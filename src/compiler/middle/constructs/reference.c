// What an operand of a clause refers to, read from its marker.
#include "middle/constructs/reference.h"

#include "middle/markers.h"
#include "middle/memory.h"

#include <assert.h>
#include <string.h>

// Follows a descriptor's base address back through the copies that flang made of it.
static Value trace_base(Value base) {
  if (variable_at(base))
    return base;
  if (ir_is_choice(base))
    FOR_EACH_OF (choice, ir_operands(base))
      if (ir_is_pointer(choice) && !LLVMIsNull(choice) && !LLVMIsUndef(choice))
        return trace_base(choice);
  if (!ir_is(base, LLVMLoad) || variable_at(ir_address_of(base)))
    return base;
  Value copied = descriptor_field(descriptor_temporary(ir_address_of(base)), 0);
  if (!copied || LLVMIsNull(copied))
    return base;
  return trace_base(copied);
}

static void ignore_term(void *context, Value index, int64_t scale) {
  (void)context, (void)index, (void)scale;
}

static bool is_described_variable(Value address) {
  return variable_at(address) && variable_descriptor_type(address);
}

static Metadata member_type_at(Value address, const char *name);

// The type of the elements that the descriptor at an address describes; null if it is none.
static Metadata element_behind(Value holder) {
  Metadata type =
      is_described_variable(holder) ? variable_at(holder)->type : member_type_at(holder, NULL);
  if (type_class(type) != TYPE_DESCRIPTOR)
    return NULL;
  return type_element(type);
}

// The type of the innermost member at an address, or of the one with a given name. Subscripts move
// by whole elements, and so do not change it.
static Metadata member_type_at(Value address, const char *name) {
  int64_t offset = 0;
  for (; !variable_at(address) && LLVMIsAGetElementPtrInst(address);
       address = LLVMGetOperand(address, 0))
    offset += shim_element_offsets(address, ignore_term, NULL);
  Metadata type = NULL;
  if (variable_at(address)) {
    type = variable_at(address)->type;
  } else if (ir_is(address, LLVMLoad)) {
    type = element_behind(ir_address_of(address));
    if (type_bytes(type) > 0)
      offset %= type_bytes(type);
  }
  if (type && name)
    return type_of_member_at(type, offset, name);
  if (type)
    type_path_at(type, offset, &type);
  return type;
}

// The name after the last `%`, or null.
static const char *member_name(const Operand *operand) {
  const char *name = strrchr(operand->base, '%');
  if (!name)
    return NULL;
  name += 1 + strspn(name + 1, " \t");
  return arena_copy(name, strcspn(name, " \t("));
}

static Metadata fortran_type_at(Value address, const char *member) {
  if (!member && variable_at(address))
    return variable_at(address)->type;
  if (member && member_type_at(address, member))
    return member_type_at(address, member);
  return member_type_at(address, NULL);
}

// Whether the operand is the descriptor that its base address was loaded from. The first member of
// what a variable's descriptor describes has that same base address.
static bool is_held(Value base, const char *member) {
  return ir_is(base, LLVMLoad) && !variable_at(base) &&
         !(member && is_described_variable(ir_address_of(base)));
}

static void read_fortran(Reference *reference) {
  Value whole = LLVMGetOperand(reference->marker, MARKER_WHOLE);
  // A polymorphic dummy argument is passed on as it is.
  if (is_described_variable(whole)) {
    *reference = (Reference){REFERENCE_DESCRIPTOR, whole, variable_at(whole)->type,
                             reference->operand, reference->marker};
    return;
  }
  Value base = descriptor_field(descriptor_temporary(whole), 0);
  if (!base)
    return;
  reference->address = trace_base(base);
  const char *member = member_name(reference->operand);
  if (is_held(reference->address, member)) {
    reference->kind = REFERENCE_DESCRIPTOR;
    reference->address = ir_address_of(reference->address);
  }
  reference->type = fortran_type_at(reference->address, member);
}

static void read_c(Reference *reference) {
  Value address = LLVMGetOperand(reference->marker, MARKER_ADDRESS);
  const Variable *probe = variable_at(LLVMGetOperand(reference->marker, MARKER_PROBE));
  if (!LLVMIsNull(address))
    reference->address = address;
  if (probe)
    reference->type = type_element(probe->type);
  if (type_class(reference->type) == TYPE_POINTER)
    reference->kind = REFERENCE_POINTER;
}

Reference reference_of(const Construct *construct, ptrdiff_t operand) {
  Reference reference = {.operand = &construct->directive->operands[operand],
                         .marker = construct->operands[operand]};
  assert(reference.marker && ir_block_of(reference.marker));
  if (unit_is_fortran())
    read_fortran(&reference);
  else
    read_c(&reference);
  return reference;
}

bool reference_is_scalar_variable(const Reference *reference) {
  if (!reference->address || !variable_at(reference->address) ||
      arrlen(reference->operand->bounds) || reference->kind == REFERENCE_DESCRIPTOR)
    return false;
  const Variable *variable = variable_at(reference->address);
  return variable_is_scalar(reference->address) &&
         (variable->type == reference->type || !unit_is_fortran());
}

bool reference_leads_elsewhere(const Reference *reference) {
  return reference->kind == REFERENCE_DESCRIPTOR ||
         (reference->kind == REFERENCE_POINTER && reference_rank(reference));
}

Type reference_descriptor_type(const Reference *reference) {
  if (type_class(reference->type) == TYPE_DESCRIPTOR)
    return type_of_descriptor(reference->type);
  if (variable_descriptor_type(reference->address))
    return variable_descriptor_type(reference->address);
  // A member with no debug info has the shape of the descriptor that flang made from it.
  Type made =
      LLVMGetAllocatedType(descriptor_temporary(LLVMGetOperand(reference->marker, MARKER_WHOLE)));
  Type fields[10];
  LLVMGetStructElementTypes(made, fields);
  return LLVMStructTypeInContext(ir_context, fields,
                                 DESCRIPTOR_FIELD_DIMENSIONS + (descriptor_rank(made) > 0), false);
}

int64_t reference_rank(const Reference *reference) {
  assert(!unit_is_fortran());
  return ir_constant_operand(reference->marker, MARKER_RANK);
}

void reference_build_subscript(const Reference *reference, int64_t depth, Value parts[3]) {
  assert(depth < reference_rank(reference));
  unsigned first = MARKER_SUBSCRIPTS + 3 * (unsigned)depth;
  for (unsigned i = 0; i < 3; i++)
    parts[i] = LLVMGetOperand(reference->marker, first + i);
  if (depth >= arrlen(reference->operand->bounds) || reference->operand->bounds[depth].extent ||
      parts[1] != ir_int64(-1))
    return;
  if (depth == 0 && type_class(reference->type) != TYPE_ARRAY)
    diagnose_error(location_of(reference->marker), "`%s` needs a length, as `%s` is not an array",
                   reference->operand->text, reference->operand->base);
  // The length that was left out runs to the end of the array, or of one element of the level
  // above.
  unsigned size_position = depth ? first - 1 : MARKER_BYTES;
  Value enclosing = LLVMGetOperand(reference->marker, size_position);
  parts[1] = ir_subtract(LLVMBuildSDiv(ir_builder, enclosing, parts[2], ""), parts[0]);
}

// What was computed before the directive is at hand, and may have read what has changed since.
static bool is_among_operands(Value value, const Construct *construct) {
  Block first = ir_block_of(construct->open), last = ir_block_of(construct->begin);
  FOR_EACH_OF (block, ir_blocks_from(first, last))
    if (block == ir_block_of(value))
      return block != first;
  return ir_block_of(value) == last && last != first;
}

Value reference_rebuild(Value value, const Construct *construct) {
  if (variable_at(value) || !LLVMIsAInstruction(value) || !is_among_operands(value, construct) ||
      ir_block_of(value) == LLVMGetInsertBlock(ir_builder) ||
      (!ir_is_pure(value) && !ir_is(value, LLVMLoad)))
    return value;
  Value *operands = NULL;
  FOR_EACH_OF (operand, ir_operands(value))
    arrput(operands, reference_rebuild(operand, construct));
  return ir_clone_with(value, operands);
}

static bool is_only_described(Value memory) {
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_address_of(user) == memory || (!ir_is(user, LLVMInsertValue) && !ir_is(user, LLVMStore)))
      return false;
  return true;
}

void references_warn_of_typos(const Construct *construct) {
  Location where = construct->directive->location;
  for (ptrdiff_t i = 0; unit_is_fortran() && i < arrlen(construct->directive->operands); i++) {
    if (!construct->operands[i])
      continue;
    Value address = LLVMIsAAllocaInst(reference_of(construct, i).address);
    const Variable *variable = variable_at(address);
    if (variable && variable->line == where.line && is_only_described(address))
      diagnose_warning(where, "`%s` is not declared, and no statement uses it", variable->name);
  }
}

// A temporary that is only written any more.
static void erase_unread(Value memory) {
  FOR_EACH_OF (user, memory_users(memory))
    if (!ir_is_annotation(user) && (!ir_is(user, LLVMStore) || memory_user_leaks(user, memory)))
      return;
  FOR_EACH_OF (user, memory_users(memory))
    ir_erase(user);
  FOR_EACH_OF (user, ir_users(memory))
    ir_erase_if_dead(user);
}

void marker_erase(Value marker) {
  Value *arguments = ir_operands(marker);
  ir_erase(marker);
  FOR_EACH (argument, arguments) {
    if (LLVMIsAAllocaInst(argument) &&
        (!variable_at(argument) || marker_owns_variable(ir_name(argument))))
      erase_unread(argument);
    if (ir_is_choice(argument) && ir_is_pointer(argument) && ir_is_unused(argument) &&
        !variable_at(argument))
      marker_erase(argument);
  }
}
