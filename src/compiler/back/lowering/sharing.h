// Decides which private memory the lanes of a GPU share.
#ifndef ACCORD_BACK_LOWERING_SHARING_H
#define ACCORD_BACK_LOWERING_SHARING_H

#include "back/lowering/lowering.h"

enum { LARGEST_IN_LANE = 16 << 10 };

#define TAG_WAS_VARIABLE "accord.was_variable" // storage that nothing releases

// Fills in `per_lane`. A variable that lanes share, or that is too large for a lane, becomes
// storage.
// Needs: current scopes, and array reductions expanded.
// Spoils: the allocas of those variables, and their lifetime marks.
void sharing_classify(Lowering *lowering);
// Each gang, each worker or each lane has its own.
Scope sharing_scope_of_storage(const Lowering *lowering, Value storage);
// The address that a store, or a copy or fill of bytes, writes to. Null for other instructions.
Value sharing_plain_target(Value instruction);

#endif
