// Turns the statement between an atomic directive's markers into one atomic operation.
//
// The front has computed the address of x once, so the statement is its loads from that address,
// its store to it, and what lies between. Only the accesses to x must be atomic, not the rest of
// the expression, and OpenACC orders nothing else by them: all are relaxed.
//
// A lone read or write becomes an atomic load or store. For an update, all that depends on the old
// value moves down to the store, so that the rest is evaluated before x is read. If one operation
// of the old value and something independent is left, that is an atomicrmw. Anything else runs on a
// copy of x, again and again until a compare-and-swap finds x unchanged. It compares bits, so that
// a NaN cannot keep it going. A load after the store captures the new value, which is the one
// stored.
#include "middle/constructs/atomics.h"

#include "middle/unit.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

enum { WIDEST_ATOMIC = 8 }; // in bytes, on every target

typedef struct Statement {
  Value address;
  Value *instructions;
  Value store;           // to the address
  Value *before, *after; // loads from it, on each side of the store
  bool address_escapes;  // as into std::max
} Statement;

static Value *instructions_between(Value begin, Value end) {
  Block *blocks = NULL, last = shim_split_block(end);
  Set *seen = NULL;
  arrput(blocks, shim_split_block(LLVMGetNextInstruction(begin)));
  FOR_EACH (block, blocks) {
    block_stop_unwinding(block);
    FOR_EACH_OF (next, ir_successors(block))
      if (next != last && set_add(&seen, next))
        arrput(blocks, next);
  }
  return ir_instructions_of(blocks);
}

static Statement read_statement(const Construct *construct) {
  Statement statement = {.address = LLVMGetOperand(construct->begin, 1)};
  if (!ir_is_pointer(statement.address))
    statement.address = LLVMGetOperand(statement.address, 0);
  statement.instructions = instructions_between(construct->begin, construct->ends[0]);
  FOR_EACH (instruction, statement.instructions) {
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (operand != statement.address && ir_is_pointer(operand) &&
          ir_same_expression(operand, statement.address))
        ir_replace_operand(instruction, operand, statement.address);
    if (ir_address_of(instruction) != statement.address) {
      FOR_EACH_OF (operand, ir_operands(instruction))
        statement.address_escapes |= operand == statement.address && ir_is(instruction, LLVMCall);
    } else if (ir_is(instruction, LLVMStore)) {
      statement.store = instruction;
    } else if (statement.store) {
      arrput(statement.after, instruction);
    } else {
      arrput(statement.before, instruction);
    }
  }
  return statement;
}

// With less than its own alignment, which flang may claim, LLVM would call a library.
static void make_atomic(Value access) {
  LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
  LLVMSetAlignment(access, ir_accessed_bytes(access));
}

// Moves all that depends on the old value down to the store, past the rest of the expression.
// Returns the first load, or null if there is a branch in the way.
static Value gather_dependents(Statement *statement) {
  assert(statement->store && (statement->before || statement->address_escapes));
  if (statement->address_escapes ||
      ir_block_of(statement->before[0]) != ir_block_of(statement->store))
    return NULL;
  Set *dependents = NULL;
  FOR_EACH (load, statement->before)
    set_add(&dependents, load);
  bool in_memory = false;
  FOR_EACH_OF (instruction, ir_instructions(ir_block_of(statement->store))) {
    if (instruction == statement->store)
      break;
    FOR_EACH_OF (operand, ir_operands(instruction))
      if (set_has(dependents, operand))
        set_add(&dependents, instruction);
    // The old value may reach a call through a temporary.
    in_memory |= set_has(dependents, instruction) && ir_is(instruction, LLVMStore);
    if (in_memory && ir_is(instruction, LLVMCall))
      set_add(&dependents, instruction);
    if (set_has(dependents, instruction))
      shim_move_before(instruction, statement->store);
  }
  Value old = statement->before[0];
  FOR_EACH (load, statement->before)
    if (load != old)
      LLVMReplaceAllUsesWith(load, old);
  return old;
}

static bool comes_before(Value value, Value old) {
  for (Value next = old; next; next = LLVMGetNextInstruction(next))
    if (next == value)
      return false;
  return true;
}

static Value without_widening(Value value) {
  if (ir_is(value, LLVMSExt) || ir_is(value, LLVMZExt))
    return LLVMGetOperand(value, 0);
  return value;
}

// Fortran leaves open what `max` and `min` do with a NaN. The instructions pass over it.
static bool match_order(Value test, LLVMAtomicRMWBinOp *operation) {
  if (ir_is(test, LLVMICmp)) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    *operation = predicate == LLVMIntSGT ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpMin;
    return predicate == LLVMIntSGT || predicate == LLVMIntSLT;
  }
  if (!ir_is(test, LLVMFCmp) || !unit_is_fortran())
    return false;
  LLVMRealPredicate predicate = LLVMGetFCmpPredicate(test);
  *operation = predicate == LLVMRealOGT ? LLVMAtomicRMWBinOpFMax : LLVMAtomicRMWBinOpFMin;
  return predicate == LLVMRealOGT || predicate == LLVMRealOLT;
}

static bool match_extreme(Value update, Value old, LLVMAtomicRMWBinOp *operation, Value *other) {
  Value test = ir_operand_if(update, LLVMSelect, 0);
  if (!match_order(test, operation) || LLVMGetOperand(test, 0) != LLVMGetOperand(update, 1) ||
      LLVMGetOperand(test, 1) != LLVMGetOperand(update, 2))
    return false;
  *other = LLVMGetOperand(test, LLVMGetOperand(test, 0) == old);
  return LLVMGetOperand(test, LLVMGetOperand(test, 0) != old) == old;
}

// The float that a double is known to equal, or null.
static Value as_float(Value number) {
  LLVMBool is_inexact;
  Value narrow = ir_operand_if(number, LLVMFPExt, 0);
  if (narrow || !LLVMIsAConstantFP(number))
    return narrow && LLVMTypeOf(narrow) == ir_float ? narrow : NULL;
  double value = LLVMConstRealGetDouble(number, &is_inexact);
  return (float)value == value ? LLVMConstReal(ir_float, value) : NULL;
}

// As in `x += 1.0`. A sum of two floats comes out the same if it is rounded to a double first.
static bool match_wide_sum(Value update, Value old, LLVMAtomicRMWBinOp *operation, Value *other) {
  Value sum = ir_operand_if(update, LLVMFPTrunc, 0);
  if (!(ir_is(sum, LLVMFAdd) || ir_is(sum, LLVMFSub)) || LLVMTypeOf(sum) != ir_double)
    return false;
  unsigned side = ir_is(sum, LLVMFAdd) && as_float(LLVMGetOperand(sum, 1)) == old;
  *operation = ir_is(sum, LLVMFAdd) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpFSub;
  *other = as_float(LLVMGetOperand(sum, !side));
  return *other && as_float(LLVMGetOperand(sum, side)) == old;
}

static bool match_operation(Value update, Value old, LLVMAtomicRMWBinOp *operation, Value *other) {
  static const struct {
    LLVMOpcode opcode;
    LLVMAtomicRMWBinOp operation;
    bool commutes;
  } forms[] = {
      {LLVMAdd, LLVMAtomicRMWBinOpAdd, true},   {LLVMSub, LLVMAtomicRMWBinOpSub, false},
      {LLVMFAdd, LLVMAtomicRMWBinOpFAdd, true}, {LLVMFSub, LLVMAtomicRMWBinOpFSub, false},
      {LLVMAnd, LLVMAtomicRMWBinOpAnd, true},   {LLVMOr, LLVMAtomicRMWBinOpOr, true},
      {LLVMXor, LLVMAtomicRMWBinOpXor, true},
  };
  *operation = LLVMAtomicRMWBinOpXchg;
  *other = update;
  if (comes_before(update, old) || match_extreme(update, old, operation, other) ||
      match_wide_sum(update, old, operation, other))
    return true;
  if (ir_is(update, LLVMTrunc))
    update = LLVMGetOperand(update, 0);
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    for (int side = 0; ir_is(update, forms[i].opcode) && side <= forms[i].commutes; side++)
      if (without_widening(LLVMGetOperand(update, side)) == old) {
        *operation = forms[i].operation;
        *other = LLVMGetOperand(update, !side);
        return true;
      }
  return false;
}

// A GPU has only the sum, and updates with one operation are known to commute.
static void subtract_by_adding(LLVMAtomicRMWBinOp *operation, Value *other) {
  if (*operation == LLVMAtomicRMWBinOpFSub) {
    *operation = LLVMAtomicRMWBinOpFAdd;
    *other = LLVMBuildFNeg(ir_builder, *other, "");
  } else if (*operation == LLVMAtomicRMWBinOpSub) {
    *operation = LLVMAtomicRMWBinOpAdd;
    *other = LLVMBuildNeg(ir_builder, *other, "");
  }
}

static bool lower_to_instruction(const Statement *statement, Value old) {
  LLVMAtomicRMWBinOp operation;
  Value other;
  if (!match_operation(LLVMGetOperand(statement->store, 0), old, &operation, &other) ||
      !comes_before(other, old))
    return false;
  ir_before(old);
  if (ir_is_integer(other))
    other = ir_resize(other, LLVMTypeOf(old));
  subtract_by_adding(&operation, &other);
  Value result = LLVMBuildAtomicRMW(ir_builder, operation, statement->address, other,
                                    LLVMAtomicOrderingMonotonic, false);
  LLVMInstructionSetDebugLoc(result, LLVMInstructionGetDebugLoc(statement->store));
  Value alias_tag = ir_get_tag(statement->store, "tbaa");
  if (alias_tag)
    ir_set_tag(result, "tbaa", LLVMValueAsMetadata(alias_tag));
  LLVMReplaceAllUsesWith(old, result);
  FOR_EACH (load, statement->before)
    ir_erase(load);
  ir_erase(statement->store);
  return true;
}

// A compare-and-swap takes only integers and pointers.
static Type exchanged_type(Type type) {
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return type;
  return LLVMIntTypeInContext(ir_context, (unsigned)ir_size_of(type) * 8);
}

// Runs the statement from `first` on a copy of the value, until nobody else has changed it
// meanwhile.
static void lower_to_retry(const Statement *statement, Value first) {
  Type type = ir_accessed_type(statement->store);
  Type bits = exchanged_type(type);
  Block before = ir_block_of(first), retry = shim_split_block(first);
  ir_at_end(before);
  Value cell = ir_alloca(type), initial = ir_load(bits, statement->address);
  make_atomic(initial);
  Value expected = ir_phi(retry, bits);
  ir_before(first);
  ir_store(expected, cell);
  FOR_EACH (instruction, statement->instructions)
    if (ir_address_of(instruction) == statement->address || ir_is(instruction, LLVMCall))
      ir_replace_operand(instruction, statement->address, cell);
  ir_after(statement->store);
  Value exchange =
      LLVMBuildAtomicCmpXchg(ir_builder, statement->address, expected, ir_load(bits, cell),
                             LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
  Value seen = LLVMBuildExtractValue(ir_builder, exchange, 0, "");
  Value done = LLVMBuildExtractValue(ir_builder, exchange, 1, "");
  Block last = ir_block_of(done), rest = shim_split_block(LLVMGetNextInstruction(done));
  ir_erase(ir_terminator(last));
  ir_at_end(last);
  LLVMBuildCondBr(ir_builder, done, rest, retry);
  ir_add_incoming(expected, initial, before);
  ir_add_incoming(expected, seen, last);
}

// The two halves of a complex number are stored one after the other.
static bool is_half_of(Value address, Value whole) {
  int64_t offset;
  if (!ir_is(address, LLVMGetElementPtr) || LLVMGetOperand(address, 0) != whole ||
      ir_split_offset(address, &offset) == address)
    return false;
  Type pair = LLVMGetGEPSourceElementType(address);
  return LLVMGetTypeKind(pair) == LLVMStructTypeKind && LLVMIsLiteralStruct(pair);
}

static bool is_one_word(const Statement *statement) {
  if (!statement->store && !statement->before)
    return false;
  Type type = ir_accessed_type(statement->store ? statement->store : statement->before[0]);
  if (ir_size_of(type) > WIDEST_ATOMIC || LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return false;
  FOR_EACH (instruction, statement->instructions)
    if (is_half_of(ir_address_of(instruction), statement->address))
      return false;
  return true;
}

static void lower_update(Statement *statement) {
  Value old = gather_dependents(statement);
  if (!old)
    lower_to_retry(statement, statement->instructions[0]);
  else if (!lower_to_instruction(statement, old))
    lower_to_retry(statement, old);
}

static void lower_statement(Statement *statement) {
  if (!statement->store) {
    FOR_EACH (load, statement->before)
      make_atomic(load);
    return;
  }
  FOR_EACH (load, statement->after)
    LLVMReplaceAllUsesWith(load, LLVMGetOperand(statement->store, 0));
  if (!statement->before && !statement->address_escapes)
    make_atomic(statement->store);
  else
    lower_update(statement);
  FOR_EACH (load, statement->after)
    ir_erase(load);
}

void atomic_lower(const Construct *construct) {
  assert(construct->directive->kind == DIRECTIVE_ATOMIC);
  if (construct->ends) {
    Statement statement = read_statement(construct);
    if (is_one_word(&statement))
      lower_statement(&statement);
    else
      diagnose_error(construct->directive->location,
                     "`atomic` needs an integer, real or pointer of at most %d bytes",
                     WIDEST_ATOMIC);
    ir_erase(construct->ends[0]);
  }
  Value address = LLVMGetOperand(construct->begin, 1);
  ir_erase(construct->begin);
  ir_erase_if_dead(address);
}
