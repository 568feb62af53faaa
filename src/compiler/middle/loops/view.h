// An array as a descriptor gives it to flang's runtime.
#ifndef ACCORD_MIDDLE_LOOPS_VIEW_H
#define ACCORD_MIDDLE_LOOPS_VIEW_H

#include "llvm/ir.h"

enum { MOST_DIMENSIONS = 15 };

typedef struct View {
  Value base;
  Value extents[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
} View;

// -1 unless the descriptor is one that flang has made for the call.
int view_rank(Value descriptor);
// Builds the loads. A scalar, whose own rank is 0, repeats in each of `rank` dimensions.
View view_read(Value descriptor, int own_rank, int rank);

#endif
