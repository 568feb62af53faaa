// Lowers folds and contributions to calls of the device library.
#ifndef ACCORD_BACK_LOWERING_REDUCTIONS_H
#define ACCORD_BACK_LOWERING_REDUCTIONS_H

#include "back/lowering/lowering.h"

void lower_array_reductions(Lowering *lowering);
// Gives all lanes of the scope the value that its first lane has.
Value build_broadcast(Lowering *lowering, Value value, Scope scope);
void lower_reductions(Lowering *lowering);

#endif
