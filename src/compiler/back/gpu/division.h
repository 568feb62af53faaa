// Makes runs of double-precision divisions cheap on a GPU, with every result still correctly
// rounded.
#ifndef ACCORD_BACK_GPU_DIVISION_H
#define ACCORD_BACK_GPU_DIVISION_H

#include "llvm/ir.h"

// Needs: optimised code, since the optimiser would merge the two copies of a run.
// Spoils: the divisions of each run, and its block, which is split.
void divisions_speed_up(Value function);

#endif
