// Undoes the sharing of one computed address by code on both sides of a marker.
//
// To flang a marker is a pure call, so it computes `a(i)`, or reads a descriptor's base, once for
// the code before a construct, in it and after it. But a private copy or a device address takes the
// place of a variable by replacing its address within the construct. An address that was derived
// outside would still lead to the host's original, and a value from inside could not leave a
// kernel.
//
// So such a value is computed again at each use under another construct, and likewise its operands,
// back to the variables. The copy has the same value. A pure instruction has only its operands to
// depend on, and those dominate the use because the original did. The only loads that are repeated
// read a descriptor, and flang shares such a read only where the descriptor cannot change. No phi
// is repeated, so each step goes to an earlier definition, and the recursion ends.
#include "middle/constructs/shared_addresses.h"

static Construct *construct_at(const Nesting *nesting, Value instruction) {
  return construct_around(nesting, ir_block_of(instruction));
}

static bool holds_pointer(Value value) {
  return ir_is_pointer(value) || descriptor_rank(LLVMTypeOf(value)) >= 0 ||
         ir_is(value, LLVMPtrToInt);
}

// A private copy of a strided array has strides of its own.
static bool depends_on_stride(Value value, Set **seen) {
  int64_t offset;
  if (ir_is(value, LLVMLoad))
    return variable_descriptor_type(ir_split_offset(ir_address_of(value), &offset)) &&
           offset >= DESCRIPTOR_FIRST_STRIDE &&
           (offset - DESCRIPTOR_FIRST_STRIDE) % DESCRIPTOR_DIMENSION_BYTES == 0;
  if (LLVMIsAInstruction(value) && ir_is_integer(value) && ir_is_pure(value) &&
      set_add(seen, value))
    FOR_EACH_OF (operand, ir_operands(value))
      if (depends_on_stride(operand, seen))
        return true;
  return false;
}

static bool must_recompute(const Nesting *nesting, Value value, Value position) {
  if (!LLVMIsAInstruction(value))
    return false;
  Construct *defined = construct_at(nesting, value), *used = construct_at(nesting, position);
  if (defined == used || variable_at(value))
    return false;
  Set *seen = NULL;
  if (unit_is_fortran() && depends_on_stride(value, &seen))
    return true;
  if (ir_is_pure(value))
    return holds_pointer(value) || !construct_encloses(defined, used);
  Construct *compute = construct_compute(defined);
  bool leaves_device = compute && !construct_encloses(compute, used);
  int64_t offset;
  return ir_is(value, LLVMLoad) && (ir_is_pointer(value) || leaves_device) && unit_is_fortran() &&
         variable_descriptor_type(ir_split_offset(ir_address_of(value), &offset));
}

// `copies` has what was already computed again in the position's block, before the position.
static Value recompute(const Nesting *nesting, Value value, Value position, ValueMap **copies);

// A phi uses its operand at the end of another block, where the copies of its own are not at hand.
static void recompute_operands(const Nesting *nesting, Value user, ValueMap **copies) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    Value position = user, operand = LLVMGetOperand(user, i);
    ValueMap *none = NULL, **at_hand = copies;
    if (ir_is(user, LLVMPHI)) {
      position = ir_terminator(LLVMGetIncomingBlock(user, i));
      at_hand = &none;
    }
    if (must_recompute(nesting, operand, position))
      LLVMSetOperand(user, i, recompute(nesting, operand, position, at_hand));
  }
}

static Value recompute(const Nesting *nesting, Value value, Value position, ValueMap **copies) {
  if (map_get(*copies, value))
    return map_get(*copies, value);
  ir_before(position);
  Value copy = ir_clone(value);
  recompute_operands(nesting, copy, copies);
  map_put(copies, value, copy);
  return copy;
}

static bool is_used_outside(const Nesting *nesting, const Construct *home, Value address) {
  FOR_EACH_OF (user, ir_users(address))
    if (!construct_encloses(home, construct_at(nesting, user)))
      return true;
  return false;
}

// An associate name in device code may share its address with code beyond a marker that names the
// same element. Once it is no variable, each side computes the address from the element's own.
static void forget_shared_association(void *nesting, const ShimVariable *found) {
  Value address = found->value;
  const Variable *variable = variable_at(address);
  if (!variable || variable->line != found->line ||
      !(ir_is(address, LLVMGetElementPtr) || ir_is(address, LLVMLoad)))
    return;
  Construct *home = construct_at(nesting, address),
            *around = construct_at(nesting, found->position);
  if (!around || !(construct_compute(around) || around->directive->kind == DIRECTIVE_LOOP))
    return;
  if (around != home || is_used_outside(nesting, home, address))
    variable_forget(address);
}

void shared_addresses_undo(Value function, const Nesting *nesting) {
  if (unit_is_fortran())
    shim_visit_variables(function, forget_shared_association, (void *)nesting);
  FOR_EACH_OF (block, ir_blocks(function)) {
    ValueMap *copies = NULL;
    FOR_EACH_OF (instruction, ir_instructions(block))
      recompute_operands(nesting, instruction, &copies);
  }
}
