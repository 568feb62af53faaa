// The arithmetic of the reduction operators, built as IR.
#ifndef ACCORD_MIDDLE_OPERATORS_H
#define ACCORD_MIDDLE_OPERATORS_H

#include "front/directive.h"
#include "middle/types.h"

// Beyond the front's operators: of two pairs {iteration, bits}, the one from the later iteration.
enum { REDUCTION_LAST = REDUCTION_NEQV + 1 };

Value reduction_code(unsigned operation, NumberKind kind);
unsigned reduction_operator(Value code);
const char *reduction_spelling(unsigned operation);
Value reduction_identity(Value code, Type type);
Value reduction_apply(Value code, Value first, Value second);
// A value of at most 16 bytes as the device library takes it, and back.
Type bits_type(void);
Value bits_pack(Value value);
Value bits_unpack(Value bits, Type type);

#endif
