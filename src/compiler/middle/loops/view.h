// An array as a descriptor gives it to flang's runtime.
#ifndef ACCORD_MIDDLE_LOOPS_VIEW_H
#define ACCORD_MIDDLE_LOOPS_VIEW_H

#include "abi/descriptor.h"
#include "llvm/ir.h"

typedef struct View {
  Value base;
  Value extents[ACCORD_MAX_RANK], strides[ACCORD_MAX_RANK];
} View;

// -1 unless the descriptor is one that flang has made for the call.
int view_rank(Value descriptor);
// Builds the loads. A scalar, whose own rank is 0, repeats in each of `rank` dimensions, and has no
// extents.
View view_read(Value descriptor, int own_rank, int rank);

#endif
