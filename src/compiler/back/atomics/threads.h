// Spares a CPU thread its atomic updates.
#ifndef ACCORD_BACK_ATOMICS_THREADS_H
#define ACCORD_BACK_ATOMICS_THREADS_H

#include "back/lowering/lowering.h"

// Needs: a kernel's lowering for the CPU, with its shares, storage and contributions. Its hints to
// the vectoriser are in place, since they must not cover the accesses that this adds.
// Spoils: the atomic updates.
void threads_spare_atomics(Lowering *lowering);

#endif
