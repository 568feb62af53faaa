// When integer arithmetic cannot wrap, and division that cannot fault.
#ifndef ACCORD_MIDDLE_LOOPS_ARITHMETIC_H
#define ACCORD_MIDDLE_LOOPS_ARITHMETIC_H

#include "llvm/ir.h"

// Whether a sum, product, shift or conversion gives the true result of its signed operands.
bool loop_keeps_sign(Value operation);
// A division of 64 bits that may be moved anywhere. A divisor that is not positive counts as 1.
Value build_safe_division(LLVMOpcode opcode, Value dividend, Value divisor);

#endif
