// Gives CPU threads their own copies of the pages that they update atomically.
#ifndef ACCORD_RUNTIME_DEVICES_PAGE_COPIES_H
#define ACCORD_RUNTIME_DEVICES_PAGE_COPIES_H

#include <stdbool.h>

// A launch on the host's memory calls these in turn.

// Says whether this thread is the only one that has launched kernels. If not, it is to call neither
// `enter` nor `end`.
bool accord_copies_begin(int threads);
// On each thread, around its gangs. Threads are numbered from 0, and may be fewer than was said.
void accord_copies_enter(int thread, int threads);
void accord_copies_leave(void);
// When all gangs have ended: merges the copies. Says whether the kernel has updates that it cannot
// combine.
bool accord_copies_end(void);

#endif
