// Lowers a kernel for CPU threads.
#ifndef ACCORD_BACK_LOWERING_CPU_H
#define ACCORD_BACK_LOWERING_CPU_H

#include "back/lowering/lowering.h"

// Every gang is one thread, and takes a contiguous part of each gang loop.
// Needs: a lowering that has just started, or a routine with the nests that it was scheduled into.
// Spoils: the nests, and every intrinsic.
void lower_for_cpu(Lowering *lowering);

#endif
