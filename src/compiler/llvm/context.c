// Owns LLVM's context, and what lasts as long as it does.
#include "llvm/ir.h"

#include <assert.h>

LLVMContextRef ir_context;
LLVMModuleRef ir_current_module;
LLVMBuilderRef ir_builder;
Type ir_void, ir_i1, ir_i8, ir_i32, ir_i64, ir_float, ir_double, ir_pointer;

// Kept until the end, so that no new instruction takes an address that a table still holds.
static Value *erased_instructions;

void ir_start_in(LLVMContextRef context) {
  ir_context = context;
  ir_builder = LLVMCreateBuilderInContext(ir_context);
  ir_void = LLVMVoidTypeInContext(ir_context);
  ir_i1 = LLVMInt1TypeInContext(ir_context);
  ir_i8 = LLVMInt8TypeInContext(ir_context);
  ir_i32 = LLVMInt32TypeInContext(ir_context);
  ir_i64 = LLVMInt64TypeInContext(ir_context);
  ir_float = LLVMFloatTypeInContext(ir_context);
  ir_double = LLVMDoubleTypeInContext(ir_context);
  ir_pointer = LLVMPointerTypeInContext(ir_context, 0);
}

void ir_stop_in_context(void) {
  assert(!ir_current_module);
  FOR_EACH (instruction, erased_instructions)
    LLVMDeleteInstruction(instruction);
  erased_instructions = NULL;
  LLVMDisposeBuilder(ir_builder);
}

void ir_start(void) {
  ir_start_in(LLVMContextCreate());
}

void ir_stop(void) {
  ir_stop_in_context();
  LLVMContextDispose(ir_context);
}

IrVisit ir_enter(LLVMModuleRef module) {
  assert(LLVMGetModuleContext(module) == ir_context);
  IrVisit visit = {.former = ir_current_module};
  ir_current_module = module;
  return visit;
}

void ir_leave(const IrVisit *visit) {
  ir_current_module = visit->former;
}

void ir_erase(Value instruction) {
  assert(LLVMIsAInstruction(instruction) && LLVMGetInstructionParent(instruction));
  shim_detach(instruction);
  arrput(erased_instructions, instruction);
}
