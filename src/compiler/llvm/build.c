// Builds and changes LLVM IR. Integer arithmetic is folded where an operand decides it.
#include "llvm/ir.h"

#include <assert.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static bool is_builder_placed(void) {
  Block block = LLVMGetInsertBlock(ir_builder);
  return block && LLVMGetGlobalParent(LLVMGetBasicBlockParent(block)) == ir_module;
}

static bool have_one_type(Value first, Value second) {
  return LLVMTypeOf(first) == LLVMTypeOf(second);
}

// A call that may be inlined needs a location, so line 0 stands in where there is none.
static void take_location(Value function, Value instruction) {
  Metadata location = instruction ? LLVMInstructionGetDebugLoc(instruction) : NULL;
  Metadata subprogram = LLVMGetSubprogram(function);
  if (!location && subprogram)
    location = LLVMDIBuilderCreateDebugLocation(ir_context, 0, 0, subprogram, NULL);
  LLVMSetCurrentDebugLocation2(ir_builder, location);
}

void ir_before(Value instruction) {
  assert(LLVMIsAInstruction(instruction) && ir_block_of(instruction));
  LLVMPositionBuilderBefore(ir_builder, instruction);
  take_location(ir_function_of(instruction), instruction);
}

void ir_after(Value instruction) {
  Value next = LLVMGetNextInstruction(instruction);
  if (ir_is(instruction, LLVMInvoke))
    next = ir_first_after_phis(LLVMGetNormalDest(instruction));
  else if (ir_is(next, LLVMPHI))
    next = ir_first_after_phis(ir_block_of(instruction));
  assert(next);
  LLVMPositionBuilderBefore(ir_builder, next);
  take_location(ir_function_of(instruction), instruction);
}

void ir_at_end(Block block) {
  if (ir_terminator(block)) {
    ir_before(ir_terminator(block));
    return;
  }
  LLVMPositionBuilderAtEnd(ir_builder, block);
  take_location(LLVMGetBasicBlockParent(block), LLVMGetLastInstruction(block));
}

void ir_at_entry(Value function) {
  ir_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

Value ir_current_end(void) {
  assert(is_builder_placed());
  return ir_terminator(LLVMGetInsertBlock(ir_builder));
}

Value ir_int32(int64_t value) {
  return LLVMConstInt(ir_i32, (uint32_t)value, false);
}

Value ir_int64(int64_t value) {
  return LLVMConstInt(ir_i64, value, true);
}

Value ir_bool(bool value) {
  return LLVMConstInt(ir_i1, value, false);
}

Value ir_null(void) {
  return LLVMConstNull(ir_pointer);
}

Value ir_global(const char *name, Value initializer, bool constant) {
  Value global = LLVMAddGlobal(ir_module, LLVMTypeOf(initializer), name);
  LLVMSetInitializer(global, initializer);
  LLVMSetGlobalConstant(global, constant);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

Value ir_string(const char *text) {
  if (!text)
    return ir_null();
  Value characters = LLVMConstStringInContext2(ir_context, text, strlen(text), false);
  Value global = ir_global("accord.text", characters, true);
  LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
  LLVMSetAlignment(global, 1);
  return global;
}

Value ir_struct_of(Value *fields, size_t count) {
  return LLVMConstStructInContext(ir_context, fields, count, false);
}

Value ir_table(const char *name, Value *rows) {
  if (!arrlen(rows))
    return ir_null();
  return ir_global(name, LLVMConstArray2(LLVMTypeOf(rows[0]), rows, arrlen(rows)), true);
}

Value ir_call_library(const char *name, Type result, Value *arguments, size_t count) {
  assert(is_builder_placed());
  Type *types = arena_allocate((count + 1) * sizeof(Type));
  for (size_t i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  Type type = LLVMFunctionType(result, types, count, false);
  Value function = LLVMGetNamedFunction(ir_module, name);
  if (!function) {
    function = LLVMAddFunction(ir_module, name, type);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
  }
  return LLVMBuildCall2(ir_builder, type, function, arguments, count, "");
}

#define OWN_ATTRIBUTE "accord-own"

Value ir_call_with(const char *name, Type result, Value *arguments, size_t count) {
  bool is_new = !LLVMGetNamedFunction(ir_module, name);
  Value call = ir_call_library(name, result, arguments, count);
  if (is_new)
    ir_set_number_attribute(ir_callee(call), OWN_ATTRIBUTE, 1);
  return call;
}

bool ir_is_declared_as_own(Value function) {
  return ir_number_attribute(function, OWN_ATTRIBUTE) >= 0;
}

Value ir_call_function(Value function, Value *arguments, size_t count) {
  Type type = LLVMGlobalGetValueType(function);
  assert(is_builder_placed());
  assert(count == LLVMCountParamTypes(type) || LLVMIsFunctionVarArg(type));
  return LLVMBuildCall2(ir_builder, type, function, arguments, count, "");
}

Value ir_intrinsic(const char *name, Type overload, Value *arguments, size_t count) {
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  assert(id && (overload || !LLVMIntrinsicIsOverloaded(id)));
  Value function = LLVMGetIntrinsicDeclaration(ir_module, id, &overload, overload ? 1 : 0);
  return ir_call_function(function, arguments, count);
}

Value ir_alloca(Type type) {
  assert(is_builder_placed());
  Block entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir_builder)));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir_context);
  LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
  Value memory = LLVMBuildAlloca(builder, type, "");
  LLVMDisposeBuilder(builder);
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetElementType(type) == ir_i8)
    LLVMSetAlignment(memory, 16);
  return memory;
}

Value ir_load(Type type, Value address) {
  assert(is_builder_placed());
  return LLVMBuildLoad2(ir_builder, type, address, "");
}

Value ir_store(Value value, Value address) {
  assert(is_builder_placed());
  return LLVMBuildStore(ir_builder, value, address);
}

Value ir_variable(Value first) {
  Value variable = ir_alloca(LLVMTypeOf(first));
  ir_store(first, variable);
  return variable;
}

void ir_copy(Value to, Value from, Value bytes) {
  LLVMBuildMemCpy(ir_builder, to, 1, from, 1, bytes);
}

static bool is_constant(Value value, int64_t wanted) {
  int64_t constant;
  return ir_constant_of(value, &constant) && constant == wanted;
}

Value ir_offset(Value pointer, Value bytes) {
  if (is_constant(bytes, 0))
    return pointer;
  return LLVMBuildGEP2(ir_builder, ir_i8, pointer, &bytes, 1, "");
}

Value ir_element(Value vector, int index) {
  return LLVMBuildExtractElement(ir_builder, vector, ir_int32(index), "");
}

Value ir_with_element(Value vector, int index, Value element) {
  return LLVMBuildInsertElement(ir_builder, vector, element, ir_int32(index), "");
}

static Value build_binary(LLVMOpcode opcode, Value first, Value second) {
  assert(have_one_type(first, second));
  return LLVMBuildBinOp(ir_builder, opcode, first, second, "");
}

Value ir_add(Value first, Value second) {
  if (is_constant(first, 0))
    return second;
  if (is_constant(second, 0))
    return first;
  return build_binary(LLVMAdd, first, second);
}

Value ir_subtract(Value first, Value second) {
  if (first == second)
    return LLVMConstNull(LLVMTypeOf(first));
  if (is_constant(second, 0))
    return first;
  return build_binary(LLVMSub, first, second);
}

Value ir_multiply(Value first, Value second) {
  if (is_constant(first, 0) || is_constant(second, 1))
    return first;
  if (is_constant(second, 0) || is_constant(first, 1))
    return second;
  return build_binary(LLVMMul, first, second);
}

Value ir_and(Value first, Value second) {
  if (is_constant(first, 0) || is_constant(second, -1))
    return first;
  if (is_constant(second, 0) || is_constant(first, -1))
    return second;
  return build_binary(LLVMAnd, first, second);
}

Value ir_or(Value first, Value second) {
  if (is_constant(first, -1) || is_constant(second, 0))
    return first;
  if (is_constant(second, -1) || is_constant(first, 0))
    return second;
  return build_binary(LLVMOr, first, second);
}

Value ir_compare(LLVMIntPredicate predicate, Value first, Value second) {
  assert(have_one_type(first, second));
  // LLVM folds a comparison only if it is of constants.
  if (first == second)
    first = second = ir_int64(0);
  return LLVMBuildICmp(ir_builder, predicate, first, second, "");
}

Value ir_select(Value condition, Value yes, Value no) {
  if (yes == no || LLVMIsAConstantInt(condition))
    return is_constant(condition, 0) ? no : yes;
  assert(have_one_type(yes, no));
  return LLVMBuildSelect(ir_builder, condition, yes, no, "");
}

Value ir_min(Value first, Value second) {
  return ir_select(ir_compare(LLVMIntSLT, first, second), first, second);
}

Value ir_max(Value first, Value second) {
  return ir_select(ir_compare(LLVMIntSGT, first, second), first, second);
}

Value ir_absolute(Value value) {
  return ir_max(value, LLVMBuildNeg(ir_builder, value, ""));
}

Value ir_round_up(Value value, int64_t power) {
  return ir_and(ir_add(value, ir_int64(power - 1)), ir_int64(-power));
}

Value ir_divide(Value dividend, Value divisor) {
  return build_binary(LLVMUDiv, dividend, divisor);
}

Value ir_freeze(Value value) {
  return LLVMBuildFreeze(ir_builder, value, "");
}

Value ir_resize(Value value, Type type) {
  if (ir_is_pointer(value))
    return LLVMBuildPtrToInt(ir_builder, value, type, "");
  return LLVMBuildIntCast2(ir_builder, value, type, true, "");
}

Value ir_widen(Value value, bool is_signed) {
  if (ir_is_pointer(value))
    return ir_resize(value, ir_i64);
  return LLVMBuildIntCast2(ir_builder, value, ir_i64, is_signed, "");
}

Value ir_phi(Block block, Type type) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir_context);
  LLVMPositionBuilderBeforeDbgRecords(builder, block, LLVMGetFirstInstruction(block));
  Value phi = LLVMBuildPhi(builder, type, "");
  LLVMDisposeBuilder(builder);
  return phi;
}

void ir_add_incoming(Value phi, Value value, Block from) {
  assert(ir_is(phi, LLVMPHI) && have_one_type(phi, value));
  LLVMAddIncoming(phi, &value, &from, 1);
}

void ir_set_incoming(Value phi, Block from, Value value) {
  assert(ir_is(phi, LLVMPHI) && have_one_type(phi, value));
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    if (LLVMGetIncomingBlock(phi, i) == from)
      LLVMSetOperand(phi, i, value);
}

// Splits the block at the builder, and returns the first instruction of the second half. The C API
// does not tell where in its block the builder is, so a mark finds out.
static Value split_here(void) {
  assert(is_builder_placed());
  Value mark = LLVMBuildAlloca(ir_builder, ir_i8, "");
  Value next = LLVMGetNextInstruction(mark);
  assert(next);
  ir_erase(mark);
  shim_split_block(next);
  return next;
}

Value ir_begin_if(Value condition) {
  Block before = LLVMGetInsertBlock(ir_builder);
  Value next = split_here();
  Block inside = LLVMInsertBasicBlockInContext(ir_context, ir_block_of(next), "");
  ir_erase(ir_terminator(before));
  LLVMPositionBuilderAtEnd(ir_builder, before);
  LLVMBuildCondBr(ir_builder, condition, inside, ir_block_of(next));
  LLVMPositionBuilderAtEnd(ir_builder, inside);
  ir_before(LLVMBuildBr(ir_builder, ir_block_of(next)));
  return next;
}

void ir_run_only_if(Value instruction, Value condition) {
  ir_begin_if(condition);
  shim_move_before(instruction, ir_current_end());
}

Value ir_begin_alternative(Value instruction, Value condition) {
  ir_before(instruction);
  ir_begin_if(condition);
  Block alternative = LLVMGetInsertBlock(ir_builder), usual = ir_block_of(instruction);
  Block after = shim_split_block(LLVMGetNextInstruction(instruction));
  LLVMSetSuccessor(ir_terminator(alternative), 0, after);
  Type type = LLVMTypeOf(instruction);
  if (type == ir_void)
    return NULL;
  Value result = ir_phi(after, type), stand_in = ir_freeze(LLVMGetPoison(type));
  LLVMReplaceAllUsesWith(instruction, result);
  ir_add_incoming(result, instruction, usual);
  ir_add_incoming(result, stand_in, alternative);
  return stand_in;
}

Value ir_begin_loop(Value count, Value *after) {
  Block before = LLVMGetInsertBlock(ir_builder);
  *after = split_here();
  Block exit = ir_block_of(*after);
  Block header = LLVMInsertBasicBlockInContext(ir_context, exit, "");
  Block body = LLVMInsertBasicBlockInContext(ir_context, exit, "");
  LLVMSetSuccessor(ir_terminator(before), 0, header);
  LLVMPositionBuilderAtEnd(ir_builder, header);
  Value index = LLVMBuildPhi(ir_builder, ir_i64, "");
  LLVMBuildCondBr(ir_builder, ir_compare(LLVMIntSLT, index, count), body, exit);
  LLVMPositionBuilderAtEnd(ir_builder, body);
  Value next = LLVMBuildNSWAdd(ir_builder, index, ir_int64(1), "");
  LLVMBuildBr(ir_builder, header);
  ir_add_incoming(index, ir_int64(0), before);
  ir_add_incoming(index, next, body);
  ir_before(next);
  return index;
}

void ir_end_with_return(void) {
  Value end = ir_current_end();
  LLVMBuildRetVoid(ir_builder);
  ir_erase(end);
}

void ir_replace(Value instruction, Value replacement) {
  LLVMReplaceAllUsesWith(instruction, replacement);
  ir_erase(instruction);
}

void ir_replace_operand(Value user, Value old, Value replacement) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++)
    if (LLVMGetOperand(user, i) == old)
      LLVMSetOperand(user, i, replacement);
}

void ir_erase_if_dead(Value value) {
  Value *pending = NULL;
  arrput(pending, value);
  FOR_EACH (next, pending) {
    if (!LLVMIsAInstruction(next) || !ir_block_of(next) || !ir_is_unused(next) ||
        shim_has_effects(next) || LLVMIsATerminatorInst(next))
      continue;
    FOR_EACH_OF (operand, ir_operands(next))
      arrput(pending, operand);
    ir_erase(next);
  }
}

void ir_rename(Value value, const char *name) {
  name = arena_format("%s", name);
  LLVMSetValueName2(value, name, strlen(name));
}

void ir_make_internal(Value global) {
  LLVMSetVisibility(global, LLVMDefaultVisibility);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetComdat(global, NULL);
}

void ir_move_body(Value to, Value from) {
  assert(!LLVMGetFirstBasicBlock(to));
  LLVMSetSubprogram(to, LLVMGetSubprogram(from));
  LLVMSetSubprogram(from, NULL);
  FOR_EACH_OF (block, ir_blocks(from)) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(to, block);
  }
}

void ir_run_at(const char *list, Value function, int priority) {
  Value *entries = NULL;
  arrput(entries, ir_struct(ir_int32(priority), function, ir_null()));
  Value old = LLVMGetNamedGlobal(ir_module, list);
  if (old) {
    FOR_EACH_OF (entry, ir_operands(LLVMGetInitializer(old)))
      arrput(entries, entry);
    LLVMDeleteGlobal(old);
  }
  Value table = ir_table(list, entries);
  LLVMSetGlobalConstant(table, false);
  LLVMSetLinkage(table, LLVMAppendingLinkage);
}

void ir_fold_extractions(Value function) {
  FOR_EACH_OF (read, ir_all_instructions(function)) {
    if (!ir_block_of(read) || !ir_is(read, LLVMExtractValue))
      continue;
    Value field = shim_extracted_value(read);
    if (field)
      ir_replace(read, field);
  }
}

void ir_run_passes(Value function, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPassesOnFunction(function, passes, NULL, options);
  LLVMDisposePassBuilderOptions(options);
  if (error)
    diagnose_internal((Location){0}, "%s", LLVMGetErrorMessage(error));
}
