// Builds the root of a sum of squares, in one pass that neither overflows nor underflows.
#ifndef ACCORD_MIDDLE_LOOPS_NORMS_H
#define ACCORD_MIDDLE_LOOPS_NORMS_H

#include "llvm/ir.h"

// Variables that hold doubles.
typedef struct Norm {
  Value small, medium, large;
} Norm;

Norm norm_begin(void);
// Takes a float or a double.
void norm_add(const Norm *norm, Value number);
// Gives a double.
Value norm_build_root(const Norm *norm);

#endif
