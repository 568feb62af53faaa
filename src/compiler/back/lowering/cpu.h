// Lowers a kernel for CPU threads.
#ifndef ACCORD_BACK_LOWERING_CPU_H
#define ACCORD_BACK_LOWERING_CPU_H

#include "back/lowering/lowering.h"

// Every gang is one thread, and takes a contiguous part of each gang loop.
void lower_for_cpu(Lowering *lowering);

#endif
