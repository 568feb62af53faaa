// Mends the code into which flang expands `cshift` and `eoshift`.
//
// It takes the array's lower bounds to be 1 in two places: it marks subscripts as never negative,
// and its loops for a contiguous array start at subscript 1. Its loops for any stride are right.
//
// So it is enough to drop the marks and to take the general loop always. Nothing tells those marks
// from others, and all go: a mark only promises, so no result can change without it. The choice of
// a loop is recognised by its shape, which no statement of the user's has.
#include "middle/shifts.h"

// A derived type has a name.
static bool is_descriptor(Type type) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsLiteralStruct(type);
}

// The last index of the descriptor's field that a value is loaded from with so many indices, or -1.
static int64_t field_read_by(Value value, int depth) {
  Value address = ir_is(ir_operand_if(value, LLVMLoad, 0), LLVMGetElementPtr);
  int64_t index;
  if (!address || LLVMGetNumOperands(address) != depth + 1 ||
      !is_descriptor(LLVMGetGEPSourceElementType(address)) ||
      !ir_constant_of(LLVMGetOperand(address, depth), &index))
    return -1;
  return index;
}

static bool leads_to_loop(Block block) {
  Value branch = ir_terminator(block);
  return ir_is(branch, LLVMBr) && !LLVMIsConditional(branch) &&
         ir_is(LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0)), LLVMPHI);
}

// Chooses between two loops by whether a stride is the element's size. No source can say that:
// `is_contiguous` is a call.
static bool chooses_contiguous_loop(Value branch) {
  enum { ELEMENT_BYTES = 1, STRIDE = 2 };
  if (!ir_is(branch, LLVMBr) || !LLVMIsConditional(branch))
    return false;
  Value test = ir_is(LLVMGetCondition(branch), LLVMICmp);
  return test && LLVMGetICmpPredicate(test) == LLVMIntEQ &&
         field_read_by(LLVMGetOperand(test, 0), 2) == ELEMENT_BYTES &&
         field_read_by(LLVMGetOperand(test, 1), 4) == STRIDE &&
         leads_to_loop(LLVMGetSuccessor(branch, 0)) && leads_to_loop(LLVMGetSuccessor(branch, 1));
}

void shifts_mend(void) {
  FOR_EACH_OF (function, ir_functions())
    FOR_EACH_OF (instruction, ir_all_instructions(function))
      if (ir_is(instruction, LLVMAdd) || ir_is(instruction, LLVMSub))
        LLVMSetNUW(instruction, false);
      else if (chooses_contiguous_loop(instruction))
        LLVMSetCondition(instruction, LLVMConstNull(LLVMTypeOf(LLVMGetCondition(instruction))));
}
