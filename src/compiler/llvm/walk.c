// Walks LLVM IR and answers questions about it.
#include "llvm/ir.h"

#include <assert.h>
#include <limits.h>
#include <llvm-c/Target.h>
#include <string.h>

bool set_has(Set *set, const void *key) {
  return set && hmgeti(set, key) >= 0;
}

bool set_add(Set **set, const void *key) {
  if (set_has(*set, key))
    return false;
  hmput(*set, key, true);
  return true;
}

Value map_get(ValueMap *map, const void *key) {
  return map ? hmget(map, key) : NULL;
}

void map_put(ValueMap **map, const void *key, Value value) {
  hmput(*map, key, value);
}

Value *ir_functions(void) {
  Value *list = NULL;
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    if (!LLVMIsDeclaration(next))
      arrput(list, next);
  return list;
}

Value *ir_globals(void) {
  Value *list = NULL;
  for (Value next = LLVMGetFirstGlobal(ir_module); next; next = LLVMGetNextGlobal(next))
    arrput(list, next);
  return list;
}

Block *ir_blocks(Value function) {
  Block *list = NULL;
  for (Block next = LLVMGetFirstBasicBlock(function); next; next = LLVMGetNextBasicBlock(next))
    arrput(list, next);
  return list;
}

Block *ir_blocks_from(Block first, Block fence) {
  Block *list = NULL;
  Set *seen = NULL;
  set_add(&seen, fence);
  if (set_add(&seen, first))
    arrput(list, first);
  FOR_EACH (block, list)
    FOR_EACH_OF (next, ir_successors(block))
      if (set_add(&seen, next))
        arrput(list, next);
  hmfree(seen);
  return list;
}

// A block is listed after some whole path to it, and each such path holds all its dominators.
Block *ir_blocks_in_order(Value function) {
  return ir_blocks_from(LLVMGetEntryBasicBlock(function), NULL);
}

static void append_instructions(Value **list, Block block) {
  for (Value next = LLVMGetFirstInstruction(block); next; next = LLVMGetNextInstruction(next))
    arrput(*list, next);
}

Value *ir_instructions(Block block) {
  Value *list = NULL;
  append_instructions(&list, block);
  return list;
}

Value *ir_instructions_of(Block *blocks) {
  Value *list = NULL;
  FOR_EACH (block, blocks)
    append_instructions(&list, block);
  return list;
}

Value *ir_all_instructions(Value function) {
  Block *blocks = ir_blocks(function);
  return ir_instructions_of(blocks);
}

Value *ir_phis(Block block) {
  Value *list = NULL;
  for (Value next = LLVMGetFirstInstruction(block); ir_is(next, LLVMPHI);
       next = LLVMGetNextInstruction(next))
    arrput(list, next);
  return list;
}

static bool is_first_use_by(Value user, LLVMUseRef use) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++)
    if (LLVMGetOperand(user, i) == LLVMGetUsedValue(use))
      return LLVMGetOperandUse(user, i) == use;
  return true;
}

Value *ir_users(Value value) {
  Value *list = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (is_first_use_by(LLVMGetUser(use), use))
      arrput(list, LLVMGetUser(use));
  return list;
}

Value *ir_operands(Value user) {
  Value *list = NULL;
  for (int i = 0; i < LLVMGetNumOperands(user); i++)
    arrput(list, LLVMGetOperand(user, i));
  return list;
}

Block *ir_successors(Block block) {
  Block *list = NULL;
  Value terminator = ir_terminator(block);
  assert(terminator);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
    arrput(list, LLVMGetSuccessor(terminator, i));
  return list;
}

Block *ir_predecessors(Block block) {
  Block *list = NULL;
  FOR_EACH_OF (user, ir_users(LLVMBasicBlockAsValue(block)))
    if (LLVMIsAInstruction(user))
      arrput(list, ir_block_of(user));
  return list;
}

const char *ir_name(Value value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

Value ir_is(Value value, LLVMOpcode opcode) {
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode ? value : NULL;
}

Value ir_operand_if(Value value, LLVMOpcode opcode, unsigned index) {
  if (!ir_is(value, opcode))
    return NULL;
  assert(index < (unsigned)LLVMGetNumOperands(value));
  return LLVMGetOperand(value, index);
}

Block ir_block_of(Value instruction) {
  return LLVMGetInstructionParent(instruction);
}

Value ir_function_of(Value instruction) {
  return LLVMGetBasicBlockParent(ir_block_of(instruction));
}

Value ir_terminator(Block block) {
  return LLVMGetBasicBlockTerminator(block);
}

Value ir_first_after_phis(Block block) {
  Value next = LLVMGetFirstInstruction(block);
  while (ir_is(next, LLVMPHI) || ir_is(next, LLVMLandingPad))
    next = LLVMGetNextInstruction(next);
  return next;
}

bool ir_block_stops(Block block) {
  return ir_is(ir_terminator(block), LLVMUnreachable);
}

Value ir_incoming(Value phi, Block from) {
  assert(ir_is(phi, LLVMPHI));
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    if (LLVMGetIncomingBlock(phi, i) == from)
      return LLVMGetIncomingValue(phi, i);
  return NULL;
}

unsigned ir_position_of(Value parameter) {
  assert(LLVMIsAArgument(parameter));
  unsigned position = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), position) != parameter)
    position++;
  return position;
}

Value ir_passed_for(Value call, Value parameter) {
  unsigned position = ir_position_of(parameter);
  return position < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, position) : NULL;
}

Value ir_callee(Value instruction) {
  if (!ir_is(instruction, LLVMCall) && !ir_is(instruction, LLVMInvoke))
    return NULL;
  Value callee = LLVMGetCalledValue(instruction);
  return LLVMIsAFunction(LLVMIsAGlobalAlias(callee) ? LLVMAliasGetAliasee(callee) : callee);
}

bool ir_calls(Value instruction, const char *name) {
  Value callee = ir_callee(instruction);
  return callee && text_equals(ir_name(callee), name);
}

bool ir_calls_intrinsic(Value instruction, const char *name) {
  Value callee = ir_callee(instruction);
  return callee && LLVMGetIntrinsicID(callee) &&
         LLVMGetIntrinsicID(callee) == LLVMLookupIntrinsicID(name, strlen(name));
}

bool ir_is_pointer(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool ir_is_integer(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

bool ir_is_integer_cast(Value value) {
  return ir_is(value, LLVMSExt) || ir_is(value, LLVMZExt) || ir_is(value, LLVMTrunc);
}

unsigned ir_width_of(Value value) {
  if (ir_is_pointer(value))
    return CHAR_BIT * sizeof(void *);
  assert(ir_is_integer(value));
  return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

bool ir_constant_of(Value value, int64_t *result) {
  if (!LLVMIsAConstantInt(value) || !ir_is_integer(value) ||
      LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
    return false;
  *result = LLVMConstIntGetSExtValue(value);
  return true;
}

int64_t ir_constant_operand(Value user, unsigned index) {
  Value operand = LLVMGetOperand(user, index);
  assert(LLVMIsAConstantInt(operand));
  return LLVMConstIntGetSExtValue(operand);
}

bool ir_is_unused(Value value) {
  return !LLVMGetFirstUse(value);
}

int64_t ir_size_of(Type type) {
  return (int64_t)LLVMABISizeOfType(LLVMGetModuleDataLayout(ir_module), type);
}

bool ir_is_plain_access(Value instruction) {
  return (ir_is(instruction, LLVMLoad) || ir_is(instruction, LLVMStore)) &&
         !LLVMGetVolatile(instruction) && !LLVMIsAtomic(instruction);
}

bool ir_is_read_only_load(Value value) {
  return ir_is(value, LLVMLoad) && ir_has_tag(value, "invariant.load");
}

bool ir_is_pure(Value instruction) {
  return LLVMIsAInstruction(instruction) && !ir_is(instruction, LLVMPHI) &&
         !ir_is(instruction, LLVMAlloca) && !ir_is(instruction, LLVMLandingPad) &&
         !LLVMIsATerminatorInst(instruction) && !shim_reads_memory(instruction) &&
         !shim_has_effects(instruction);
}

bool ir_is_annotation(Value instruction) {
  static const char *const intrinsics[] = {
      "llvm.lifetime.start",  "llvm.lifetime.end",
      "llvm.invariant.start", "llvm.invariant.end",
      "llvm.stacksave",       "llvm.stackrestore",
      "llvm.assume",          "llvm.fake.use",
      "llvm.prefetch",        "llvm.experimental.noalias.scope.decl"};
  Value callee = ir_callee(instruction);
  if (!callee)
    return false;
  if (!LLVMGetIntrinsicID(callee))
    return ir_number_attribute(callee, IR_ANNOTATION_ATTRIBUTE) >= 0;
  for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
    if (text_equals(shim_intrinsic_name(callee), intrinsics[i]))
      return true;
  return false;
}

static bool is_access(Value value) {
  return ir_is(value, LLVMLoad) || ir_is(value, LLVMStore) || ir_is(value, LLVMAtomicRMW) ||
         ir_is(value, LLVMAtomicCmpXchg);
}

Value ir_address_of(Value instruction) {
  if (!is_access(instruction))
    return NULL;
  return LLVMGetOperand(instruction, ir_address_position(instruction));
}

unsigned ir_address_position(Value access) {
  assert(is_access(access));
  return ir_is(access, LLVMStore) ? 1 : 0;
}

// The others have the address and a value as their first two operands.
Type ir_accessed_type(Value access) {
  if (ir_is(access, LLVMLoad))
    return LLVMTypeOf(access);
  return LLVMTypeOf(LLVMGetOperand(access, 1 - ir_address_position(access)));
}

int64_t ir_accessed_bytes(Value access) {
  return ir_size_of(ir_accessed_type(access));
}

bool ir_is_choice(Value value) {
  return ir_is(value, LLVMPHI) || ir_is(value, LLVMSelect);
}

bool ir_derives_address(Value user) {
  return ir_is(user, LLVMGetElementPtr) || ir_is_choice(user) || ir_is(user, LLVMFreeze);
}

Value ir_base_of(Value pointer) {
  while (ir_is(pointer, LLVMGetElementPtr) ||
         (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

Value ir_split_offset(Value pointer, int64_t *offset) {
  return shim_strip_constant_offsets(ir_module, pointer, offset);
}

static bool same_operation(Value first, Value second) {
  if (!LLVMIsAInstruction(first) || !ir_is(second, LLVMGetInstructionOpcode(first)) ||
      LLVMTypeOf(first) != LLVMTypeOf(second) ||
      LLVMGetNumOperands(first) != LLVMGetNumOperands(second))
    return false;
  if (ir_is(first, LLVMGetElementPtr))
    return LLVMGetGEPSourceElementType(first) == LLVMGetGEPSourceElementType(second);
  return ir_is(first, LLVMLoad) || LLVMIsABinaryOperator(first) || LLVMIsACastInst(first);
}

bool ir_same_expression(Value first, Value second) {
  if (first != second && ir_is_pointer(first) && ir_is_pointer(second)) {
    int64_t first_offset, second_offset;
    first = ir_split_offset(first, &first_offset);
    second = ir_split_offset(second, &second_offset);
    if (first_offset != second_offset)
      return false;
  }
  if (first == second)
    return true;
  if (!same_operation(first, second))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(first); i++)
    if (!ir_same_expression(LLVMGetOperand(first, i), LLVMGetOperand(second, i)))
      return false;
  return true;
}
