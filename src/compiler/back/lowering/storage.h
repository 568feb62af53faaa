// Places private memory on a GPU.
#ifndef ACCORD_BACK_LOWERING_STORAGE_H
#define ACCORD_BACK_LOWERING_STORAGE_H

#include "back/lowering/lowering.h"

// Decides which private memory lanes share.
void storage_classify(Lowering *lowering);
void storage_lower(Lowering *lowering);

#endif
