// Phis and selects, which hand on one of their operands, and twins that choose as they do.
#ifndef ACCORD_MIDDLE_LOOPS_CHOICES_H
#define ACCORD_MIDDLE_LOOPS_CHOICES_H

#include "llvm/ir.h"

// The operands that a choice chooses among run from this one to its last.
int choice_first_operand(Value choice);

// Whether a value is a choice that always chooses as this one does.
bool choice_is_twin(Value choice, Value twin);
// What such a twin takes whenever the choice takes this operand.
Value choice_operand_beside(Value choice, Value twin, int operand);

// Builds one of another type beside it. Each operand must then be set, in order.
Value choice_build_twin(Value choice, Type type);
// The instruction before which a value for such an operand can be built.
Value choice_position(Value choice, Value twin, int operand);
void choice_set(Value choice, Value twin, int operand, Value value);

#endif
