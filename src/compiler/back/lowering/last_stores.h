// Gives all lanes the last value that a loop leaves in a scalar which stays in memory.
#ifndef ACCORD_BACK_LOWERING_LAST_STORES_H
#define ACCORD_BACK_LOWERING_LAST_STORES_H

#include "back/lowering/lowering.h"

// Needs: current scopes, and `per_lane` filled in.
// Spoils: nothing. It adds folds, and memory to `per_lane`, but no block.
void last_stores_fold(Lowering *lowering);

#endif
