// What an operand of a clause refers to, read from its marker.
#include "middle/constructs/reference.h"

#include "middle/markers.h"
#include "middle/memory.h"

#include <string.h>

Value descriptor_temporary(Value argument) {
  if (ir_is(argument, LLVMPHI) || ir_is(argument, LLVMSelect))
    FOR_EACH_OF (choice, ir_operands(argument))
      if (ir_is_pointer(choice) && !LLVMIsAConstant(choice))
        return descriptor_temporary(choice);
  return LLVMIsAAllocaInst(argument) && descriptor_rank(LLVMGetAllocatedType(argument)) >= 0
             ? argument
             : NULL;
}

Value descriptor_field(Value memory, int64_t offset) {
  FOR_EACH_OF (user, memory ? memory_users(memory) : NULL) {
    int64_t own;
    if (!ir_is(user, LLVMStore) || ir_split_offset(ir_address_of(user), &own) != memory)
      continue;
    Value value = LLVMGetOperand(user, 0);
    if (descriptor_rank(LLVMTypeOf(value)) >= 0 && offset < DESCRIPTOR_DIMENSIONS)
      return shim_inserted_value(value, offset == DESCRIPTOR_TYPE ? 4 : offset / 8);
    if (own == offset)
      return value;
  }
  return NULL;
}

// Follows a descriptor's base address back through the copies that flang made of it.
static Value trace_base(Value base) {
  if (variable_at(base))
    return base;
  if (ir_is(base, LLVMPHI) || ir_is(base, LLVMSelect))
    FOR_EACH_OF (choice, ir_operands(base))
      if (ir_is_pointer(choice) && !LLVMIsNull(choice) && !LLVMIsUndef(choice))
        return trace_base(choice);
  Value source = ir_is(base, LLVMLoad) ? ir_address_of(base) : NULL;
  Value copied =
      source && !variable_at(source) ? descriptor_field(descriptor_temporary(source), 0) : NULL;
  return copied && !LLVMIsNull(copied) ? trace_base(copied) : base;
}

static void ignore_term(void *variable, Value index, int64_t scale) {
  (void)index, (void)scale;
  *(bool *)variable = true;
}

// The type of the innermost member at an address, or of the one with a given name. Subscripts move
// by whole elements, and so do not change it.
static Metadata member_type_at(Value address, const char *name) {
  int64_t offset = 0;
  bool is_variable;
  for (; !variable_at(address) && LLVMIsAGetElementPtrInst(address);
       address = LLVMGetOperand(address, 0))
    offset += shim_element_offsets(address, ignore_term, &is_variable);
  Metadata type = variable_at(address) ? variable_at(address)->type : NULL;
  if (!variable_at(address) && ir_is(address, LLVMLoad)) {
    Value holder = ir_address_of(address);
    type = variable_descriptor_type(holder) && variable_at(holder) ? variable_at(holder)->type
                                                                   : member_type_at(holder, NULL);
    type = type_class(type) == TYPE_DESCRIPTOR ? type_element(type) : NULL;
    offset = type_bytes(type) > 0 ? offset % type_bytes(type) : offset;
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

static void read_fortran(Reference *reference) {
  Value whole = LLVMGetOperand(reference->marker, MARKER_WHOLE);
  Value base = descriptor_field(descriptor_temporary(whole), 0);
  // A polymorphic dummy argument is passed on as it is.
  if (variable_at(whole) && variable_descriptor_type(whole))
    *reference = (Reference){REFERENCE_DESCRIPTOR, whole, variable_at(whole)->type,
                             reference->operand, reference->marker};
  if (!base || reference->address)
    return;
  reference->address = trace_base(base);
  const char *member = member_name(reference->operand);
  Value holder = ir_is(reference->address, LLVMLoad) && !variable_at(reference->address)
                     ? ir_address_of(reference->address)
                     : NULL;
  // The first member of what a descriptor describes has that descriptor's base address.
  bool is_first_member =
      holder && member && variable_at(holder) && variable_descriptor_type(holder);
  if (holder && !is_first_member) {
    reference->kind = REFERENCE_DESCRIPTOR;
    reference->address = holder;
  }
  const Variable *variable = variable_at(reference->address);
  reference->type = variable && !member ? variable->type : member_type_at(reference->address, NULL);
  Metadata named = member ? member_type_at(reference->address, member) : NULL;
  reference->type = named ? named : reference->type;
}

static void read_c(Reference *reference) {
  Value address = LLVMGetOperand(reference->marker, MARKER_ADDRESS);
  const Variable *probe = variable_at(LLVMGetOperand(reference->marker, MARKER_PROBE));
  reference->address = LLVMIsNull(address) ? NULL : address;
  reference->type = probe ? type_element(probe->type) : NULL;
  if (type_class(reference->type) == TYPE_POINTER)
    reference->kind = REFERENCE_POINTER;
}

Reference reference_of(const Construct *construct, ptrdiff_t operand) {
  Reference reference = {.operand = &construct->directive->operands[operand],
                         .marker = construct->operands[operand]};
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
  return ir_constant_operand(reference->marker, MARKER_RANK);
}

void reference_build_subscript(const Reference *reference, int64_t depth, Value parts[3]) {
  unsigned first = MARKER_SUBSCRIPTS + 3 * (unsigned)depth;
  for (unsigned i = 0; i < 3; i++)
    parts[i] = LLVMGetOperand(reference->marker, first + i);
  if (depth >= arrlen(reference->operand->bounds) || reference->operand->bounds[depth].extent ||
      parts[1] != ir_int64(-1))
    return;
  if (depth == 0 && type_class(reference->type) != TYPE_ARRAY)
    diagnose_error(location_of(reference->marker), "`%s` needs a length, as `%s` is not an array",
                   reference->operand->text, reference->operand->base);
  Value enclosing = LLVMGetOperand(reference->marker, depth ? first - 1 : MARKER_BYTES);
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
  Value copy = ir_clone(value);
  FOR_EACH (operand, operands)
    LLVMSetOperand(copy, operand_index, operand);
  return copy;
}

static void redirect_member(Value user, Value base, int64_t start, int64_t bytes,
                            Value replacement) {
  bool is_element = ir_is(user, LLVMGetElementPtr), is_variable = false;
  int64_t further = is_element ? shim_element_offsets(user, ignore_term, &is_variable) : 0;
  if ((is_element && !is_variable) || ir_is(user, LLVMPHI))
    return;
  FOR_EACH_OF (operand, ir_operands(user)) {
    int64_t offset;
    if (!ir_is_pointer(operand) || !ir_same_expression(ir_split_offset(operand, &offset), base) ||
        offset + further < start || offset + further >= start + bytes)
      continue;
    ir_before(user);
    LLVMSetOperand(user, operand_index, ir_offset(replacement, ir_int64(offset - start)));
  }
}

void reference_redirect(Span span, Value address, int64_t bytes, Value replacement) {
  const Variable *variable = variable_at(address);
  int64_t whole =
      variable && type_class(variable->type) == TYPE_RECORD ? type_bytes(variable->type) : -1;
  if (variable && (bytes < 0 || whole <= bytes)) {
    span_replace(span, address, replacement);
    return;
  }
  int64_t start;
  Value base = ir_split_offset(address, &start);
  FOR_EACH_OF (user, ir_instructions_of(span.blocks))
    redirect_member(user, base, start, bytes > 0 ? bytes : 1, replacement);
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
    Value address = construct->operands[i] ? reference_of(construct, i).address : NULL;
    const Variable *variable = LLVMIsAAllocaInst(address) ? variable_at(address) : NULL;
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
    if ((ir_is(argument, LLVMPHI) || ir_is(argument, LLVMSelect)) && ir_is_pointer(argument) &&
        ir_is_unused(argument) && !variable_at(argument))
      marker_erase(argument);
  }
}
