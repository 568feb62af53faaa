// Reads and builds the conditions that the analyses of loops work with.
#ifndef ACCORD_MIDDLE_LOOPS_CONDITIONS_H
#define ACCORD_MIDDLE_LOOPS_CONDITIONS_H

#include "llvm/ir.h"

// Any but `==` and `!=`.
bool predicate_is_ordered(LLVMIntPredicate predicate);
// These three are false of `==` and `!=`.
bool predicate_is_signed(LLVMIntPredicate predicate);
bool predicate_is_greater(LLVMIntPredicate predicate);   // `>` or `>=`
bool predicate_includes_end(LLVMIntPredicate predicate); // `>=` or `<=`
LLVMIntPredicate predicate_negated(LLVMIntPredicate predicate);
// What says the same of the operands in the other order.
LLVMIntPredicate predicate_swapped(LLVMIntPredicate predicate);

// Null unless the terminator is a branch with two ways.
Value condition_of_branch(Value terminator);
// Whether it is `not` of its first operand.
bool condition_is_negation(Value condition);

Value condition_not(Value condition);
Value condition_negative(Value number);
Value condition_positive(Value number);
// That two stretches of addresses have none in common. Each is its first address and its end.
Value condition_apart(const Value first[2], const Value second[2]);
// Builds the host's question for the range of the device copy behind a translated pointer, which
// comes as a number. A range that is not known is apart from no other.
void condition_build_mapping(Value handle, Value pointer, Value range[2]);

#endif
