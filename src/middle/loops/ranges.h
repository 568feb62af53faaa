// The least and the greatest offset that an access reaches, built as IR.
#ifndef ACCORD_MIDDLE_LOOPS_RANGES_H
#define ACCORD_MIDDLE_LOOPS_RANGES_H

#include "middle/loops/affine.h"

// If the access never runs, `least` is far above `greatest`. Both are null if they are not known.
typedef struct Range {
  Value least, greatest;
  bool is_tight; // the loops' bounds leave no doubt that both are reached
} Range;

// Builds at the builder, which must stand where the invariant values are known.
Range range_build(Affine *affine, Value access, Polynomial offset);

#endif
