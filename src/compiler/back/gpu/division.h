// Makes runs of double-precision divisions cheap on a GPU, with every result still correctly
// rounded.
#ifndef ACCORD_BACK_GPU_DIVISION_H
#define ACCORD_BACK_GPU_DIVISION_H

#include "llvm/ir.h"

// For optimised code.
void divisions_speed_up(Value function);

#endif
