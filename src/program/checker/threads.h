// Fits CUDA kernels to the clock of races.h. A block is a gang, and its threads are the iterations
// of a loop that starts anew whenever they have met.
#ifndef ACCORD_CHECKER_THREADS_H
#define ACCORD_CHECKER_THREADS_H

#include "checker/access.h"

bool accord_threads_are_running(void);
// The cure for a race between threads.
void accord_threads_help(AccordFinding *finding, const Access *access, bool is_between_blocks,
                         bool rival_is_atomic);

#endif
